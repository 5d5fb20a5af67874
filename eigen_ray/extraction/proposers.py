"""Each method's way from a document to the options of its fields."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from eigen_ray.document import Floats
from eigen_ray.extraction.clue_model import ClueModel
from eigen_ray.extraction.evidence import Evidence, Words, gather_evidence, word_columns
from eigen_ray.extraction.model import AGGREGATOR, CLUES, SCORER, TAGGER, Model
from eigen_ray.extraction.options import (
    NEGLIGIBLE,
    Option,
    Options,
    WordScores,
    options_from_candidates,
    options_from_words,
)
from eigen_ray.models.voting import majority_vote, trust_rules
from eigen_ray.rules.ruleset import Votes
from eigen_ray.values import TypedDocument

if TYPE_CHECKING:
    from eigen_ray.models.scorer import Scorer
    from eigen_ray.models.tagger import Tagger

Proposer = Callable[[TypedDocument], Options]

_SCORER_TRUST = 0.5
_TAGGER_SHARE = 0.4
_UNFAMILIAR = ("unlike the examples",)


def load_proposer(model: Model) -> Proposer:
    """Methods without a network load no torch."""
    parts, schema = model.card.parts, model.kind.schema
    if "clues" in parts:
        return _Blend(model)
    if "scorer" in parts:
        scorer = _load_scorer(model)
        return lambda typed: options_from_candidates(typed, scorer.predict(typed, schema), schema)
    score = _tagging(_load_tagger(model)) if "tagger" in parts else _voting(model)
    return lambda typed: options_from_words(typed, score(typed), schema, schema.classes)


class _Blend:
    """Clues and rules, joined by whichever networks training added."""

    def __init__(self, model: Model) -> None:
        self._rules, self._schema = model.kind.rules, model.kind.schema
        self._clues = ClueModel.load(model.folder / CLUES)
        self._scorer = _load_scorer(model) if "scorer" in model.card.parts else None
        self._tag = _tagging(_load_tagger(model)) if "tagger" in model.card.parts else None

    def __call__(self, document: TypedDocument) -> Options:
        evidence = gather_evidence(document, self._rules.apply(document), self._rules)
        options: Options = {name: [] for name in self._schema.classes}
        if evidence.words:
            scores = self._word_scores(document, evidence.words)
            many = (name for name, spec in self._schema.classes.items() if spec.many)
            options |= options_from_words(document, scores, self._schema, many)
        scored = self._scorer.predict(document, self._schema) if self._scorer else {}
        return options | {
            n: self._rank(document, n, evidence, scored.get(n)) for n in evidence.contests
        }

    def _rank(
        self, document: TypedDocument, name: str, evidence: Evidence, scored: Floats | None
    ) -> list[Option]:
        """Each value once, at its likeliest place."""
        contest, backing = evidence.contests[name], evidence.backing[name]
        ranker = self._clues.rankers[name]
        verdict = ranker.judge(contest, backing)
        chances = verdict.chances
        if scored is not None:
            best = contest.best(np.append(scored, 1 - scored.max(initial=0)))
            chances = chances * (best + 0.02) ** _SCORER_TRUST
            chances /= chances.sum()
        ranked = np.argsort(-verdict.own, kind="stable")
        places = ranked[np.unique(contest.values[ranked], return_index=True)[1]]
        weak = verdict.strength < ranker.usual
        candidates = document.candidates(self._schema.fields[name].type)
        return [
            Option(candidates[places[value]], float(chances[value]), _UNFAMILIAR * int(weak[value]))
            for value in np.argsort(-chances[:-1], kind="stable")
            if chances[value] >= NEGLIGIBLE
        ]

    def _word_scores(self, document: TypedDocument, words: Words) -> list[WordScores]:
        assert self._clues.words, "the schema has classes of many values"
        columns, chances = word_columns(self._schema), self._clues.words.chances(words)
        classes, begins = np.zeros((2, len(chances), self._schema.class_count))
        if self._tag:
            pages = self._tag(document)
            tagged = np.vstack([page.classes for page in pages])[:, columns]
            tagged[:, 0] = 1 - tagged[:, 1:].sum(axis=1)
            chances += _TAGGER_SHARE * (tagged - chances)
        classes[:, columns] = chances = self._clues.words.smoothed(words, chances)
        begins += self._clues.words.begins(words, chances)[:, None]
        if self._tag:
            begins += _TAGGER_SHARE * (np.vstack([np.asarray(p.begins) for p in pages]) - begins)
        cuts = np.cumsum(list(map(len, document.layouts)))[:-1]
        return list(map(WordScores, np.split(classes, cuts), np.split(begins, cuts)))


def _load_tagger(model: Model) -> "Tagger":
    import torch

    from eigen_ray.models.tagger import Tagger

    return Tagger.load(model.folder / TAGGER).to("cuda" if torch.cuda.is_available() else "cpu")


def _load_scorer(model: Model) -> "Scorer":
    from eigen_ray.models.scorer import Scorer

    # It is too small to gain from a GPU: finding the candidates takes as long as scoring them.
    return Scorer.load(model.folder / SCORER)


def _tagging(tagger: "Tagger") -> Callable[[TypedDocument], list[WordScores]]:
    return lambda document: [WordScores(*tagger.predict(layout)) for layout in document.layouts]


def _voting(model: Model) -> Callable[[TypedDocument], list[WordScores]]:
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
