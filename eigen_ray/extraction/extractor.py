"""From a document to its record. Every interface goes through here."""

from collections.abc import Callable
from functools import partial

from safetensors import SafetensorError

from eigen_ray.document import Document, Floats
from eigen_ray.errors import DocumentError, EigenRayError
from eigen_ray.extraction.assignment import WordScores, assign
from eigen_ray.extraction.model import AGGREGATOR, TAGGER, Model
from eigen_ray.models.voting import majority_vote, trust_rules
from eigen_ray.record import Record
from eigen_ray.rules.ruleset import Votes
from eigen_ray.values import TypedDocument

Scorer = Callable[[TypedDocument], list[WordScores]]


class Extractor:
    """Holds a model's weights, on a GPU if there is one. Methods without weights load no torch."""

    def __init__(self, model: Model) -> None:
        self.model = model
        try:
            self._score = _load_tagger(model) if model.card.uses_tagger else _load_voting(model)
        except (EigenRayError, OSError, SafetensorError) as error:
            raise EigenRayError(
                f"The weights in {model.folder} are missing or damaged. "
                "Copy the whole model again, to a place that every node can see."
            ) from error
        model.check_unchanged()

    def __call__(self, document: Document) -> Record:
        schema, card = self.model.kind.schema, self.model.card
        typed = TypedDocument(document, schema.locale, card.conventions)
        try:
            found = assign(typed, self._score(typed), schema, card.thresholds)
        except DocumentError as error:
            return Record.of(document, schema, {}, str(error))
        return Record.of(document, schema, found, document.error)


def _load_tagger(model: Model) -> Scorer:
    import torch

    from eigen_ray.models.tagger import Tagger

    tagger = Tagger.load(model.folder / TAGGER).to("cuda" if torch.cuda.is_available() else "cpu")
    return lambda document: [WordScores(*tagger.predict(layout)) for layout in document.layouts]


def _load_voting(model: Model) -> Scorer:
    rules = model.kind.rules
    combine: Callable[[Votes], Floats]
    if model.card.method == "cage":
        from safetensors.torch import load_file

        from eigen_ray.models.aggregator import Aggregator

        combine = Aggregator.from_state(load_file(model.folder / AGGREGATOR)).predict
    else:
        combine = partial(
            majority_vote if model.card.method == "vote" else trust_rules, rules=rules
        )
    return lambda document: [WordScores(combine(votes)) for votes in rules.apply(document)]
