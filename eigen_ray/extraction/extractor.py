"""From a document to its record. Every interface goes through here."""

from collections.abc import Callable, Mapping
from functools import partial

from safetensors import SafetensorError

from eigen_ray.document import Document, Floats
from eigen_ray.errors import DocumentError, EigenRayError
from eigen_ray.extraction.assignment import assign
from eigen_ray.extraction.model import AGGREGATOR, SCORER, TAGGER, Model
from eigen_ray.extraction.options import (
    Options,
    WordScores,
    options_from_candidates,
    options_from_words,
)
from eigen_ray.models.voting import majority_vote, trust_rules
from eigen_ray.record import Record
from eigen_ray.rules.ruleset import Votes
from eigen_ray.values import TypedDocument

Proposer = Callable[[TypedDocument], Options]


class Extractor:
    """Holds a model's weights, on a GPU if there is one. Methods without weights load no torch."""

    def __init__(self, model: Model) -> None:
        self.model = model
        loaders = {"supervised": _load_tagger, "eigen": _load_tagger, "scorer": _load_scorer}
        try:
            self.propose = loaders.get(model.card.method, _load_voting)(model)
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


def _device() -> str:
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"


def _load_tagger(model: Model) -> Proposer:
    from eigen_ray.models.tagger import Tagger

    tagger = Tagger.load(model.folder / TAGGER).to(_device())

    def propose(document: TypedDocument) -> Options:
        scores = [WordScores(*tagger.predict(layout)) for layout in document.layouts]
        return options_from_words(document, scores, model.kind.schema)

    return propose


def _load_scorer(model: Model) -> Proposer:
    from eigen_ray.models.scorer import Scorer

    # It is too small to gain from a GPU: finding the candidates takes longer than scoring them.
    scorer, schema = Scorer.load(model.folder / SCORER), model.kind.schema
    return lambda typed: options_from_candidates(typed, scorer.predict(typed, schema), schema)


def _load_voting(model: Model) -> Proposer:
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

    def propose(document: TypedDocument) -> Options:
        scores = [WordScores(combine(votes)) for votes in rules.apply(document)]
        return options_from_words(document, scores, rules.schema)

    return propose
