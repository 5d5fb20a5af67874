"""From a document to its record. Every interface goes through here."""

from collections.abc import Mapping, Sequence
from itertools import islice

from safetensors import SafetensorError

from eigen_ray.document import Document
from eigen_ray.errors import DocumentError, EigenRayError
from eigen_ray.extraction.assignment import assign
from eigen_ray.extraction.case import Case
from eigen_ray.extraction.confidence import calibrated
from eigen_ray.extraction.model import Model
from eigen_ray.extraction.options import Options, WordScores
from eigen_ray.extraction.proposers import load_proposer, load_tagger
from eigen_ray.record import Record
from eigen_ray.values import TypedDocument


class Extractor:
    """Holds a model's weights, on a GPU if there is one."""

    def __init__(self, model: Model) -> None:
        self.model = model
        try:
            self.propose = load_proposer(model)
            self._tagger = load_tagger(model.folder) if model.card.uses_tagger else None
        except (EigenRayError, LookupError, OSError, SafetensorError) as error:
            raise EigenRayError(
                f"The weights in {model.folder} are missing or damaged. "
                "Copy the whole model again, to a place that every node can see."
            ) from error
        model.check_unchanged()

    def __call__(self, document: Document) -> Record:
        return self.many([document])[0]

    def many(self, documents: Sequence[Document]) -> list[Record]:
        """The same records as one by one, but a GPU tags all their pages together."""
        return list(map(self._record, self.prepare(documents)))

    def prepare(self, documents: Sequence[Document]) -> list[Case]:
        kind, card = self.model.kind, self.model.card
        typed = [TypedDocument(each, kind.schema.locale, card.conventions) for each in documents]
        layouts = [layout for each in typed for layout in each.layouts]
        tags = (WordScores(*p) for p in (self._tagger.predict(layouts) if self._tagger else ()))
        return [Case(each, kind.rules, list(islice(tags, len(each.layouts)))) for each in typed]

    def choose(
        self, case: Case, options: Options, thresholds: Mapping[str, float] | None = None
    ) -> Record:
        """The record with the model's own scores as confidence."""
        return assign(case.typed, options, case.rules, thresholds or self.model.card.thresholds)

    def finish(self, case: Case, record: Record) -> Record:
        calibration = self.model.card.calibration
        return calibrated(record, case, calibration) if calibration else record

    def _record(self, case: Case) -> Record:
        try:
            return self.finish(case, self.choose(case, self.propose(case)))
        except DocumentError as error:
            return Record.of(case.typed.document, self.model.kind.schema, {}, str(error))
