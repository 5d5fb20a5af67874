"""From a document to its record. Every interface goes through here."""

from collections.abc import Mapping

from safetensors import SafetensorError

from eigen_ray.document import Document
from eigen_ray.errors import DocumentError, EigenRayError
from eigen_ray.extraction.assignment import assign
from eigen_ray.extraction.model import Model
from eigen_ray.extraction.options import Options
from eigen_ray.extraction.proposers import load_proposer
from eigen_ray.record import Record
from eigen_ray.values import TypedDocument


class Extractor:
    """Holds a model's weights, on a GPU if there is one."""

    def __init__(self, model: Model) -> None:
        self.model = model
        try:
            self.propose = load_proposer(model)
        except (EigenRayError, OSError, SafetensorError) as error:
            raise EigenRayError(
                f"The weights in {model.folder} are missing or damaged. "
                "Copy the whole model again, to a place that every node can see."
            ) from error
        model.check_unchanged()

    def __call__(self, document: Document) -> Record:
        typed = self.prepare(document)
        try:
            return self.choose(typed, self.propose(typed), self.model.card.thresholds)
        except DocumentError as error:
            return Record.of(document, self.model.kind.schema, {}, str(error))

    def prepare(self, document: Document) -> TypedDocument:
        return TypedDocument(document, self.model.kind.schema.locale, self.model.card.conventions)

    def choose(
        self, typed: TypedDocument, options: Options, thresholds: Mapping[str, float]
    ) -> Record:
        return assign(typed, options, self.model.kind.rules, thresholds)
