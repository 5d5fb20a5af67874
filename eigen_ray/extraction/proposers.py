"""Each method's way from a document to the options of its fields."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from eigen_ray.document import Floats
from eigen_ray.extraction.case import Case
from eigen_ray.extraction.clue_model import ClueModel
from eigen_ray.extraction.evidence import Evidence, Words, gather_evidence, word_columns
from eigen_ray.extraction.model import AGGREGATOR, CLUES, QUICK_TAGGER, SCORER, TAGGER, Model
from eigen_ray.extraction.options import (
    NEGLIGIBLE,
    RUNNERS_UP,
    UNFAMILIAR,
    Option,
    Options,
    WordScores,
    options_from_candidates,
    options_from_words,
)
from eigen_ray.graphs import may_have_gpu
from eigen_ray.models.voting import majority_vote, trust_rules
from eigen_ray.rules.ruleset import RuleSet, Votes
from eigen_ray.values import TypedDocument

if TYPE_CHECKING:
    from eigen_ray.models.quick_tagger import QuickTagger
    from eigen_ray.models.scorer import Scorer
    from eigen_ray.models.tagger import Tagger

Proposer = Callable[[Case], Options]

_SCORER_TRUST = 0.5
_TAGGER_SHARE = 0.45  # It is nearly always sure, so with half it would decide alone.


def load_proposer(model: Model) -> Proposer:
    """Methods without a network load no torch."""
    parts, schema = model.card.parts, model.kind.schema
    if "clues" in parts:
        return _Blend(model)
    if "scorer" in parts:
        scorer = _load_scorer(model)
        return lambda case: options_from_candidates(
            case.typed, scorer.predict(case.typed, schema), schema
        )
    if "tagger" in parts:
        return lambda case: options_from_words(case.typed, case.tags, schema, schema.classes)
    if model.card.method == "cage":
        from safetensors.torch import load_file

        from eigen_ray.models.aggregator import Aggregator

        aggregator = Aggregator.from_state(load_file(model.folder / AGGREGATOR))
        return partial(options_from_votes, combine=lambda votes, _: aggregator.predict(votes))
    combine = majority_vote if model.card.method == "vote" else trust_rules
    return partial(options_from_votes, combine=combine)


def options_from_votes(
    case: Case, combine: Callable[[Votes, RuleSet], Floats] = trust_rules
) -> Options:
    scores, schema = [WordScores(combine(v, case.rules)) for v in case.votes], case.rules.schema
    return options_from_words(case.typed, scores, schema, schema.classes)


def load_tagger(folder: Path) -> "Tagger | QuickTagger":
    """The full tagger on a GPU; on a CPU, its quick form if the model has one."""
    gpu = False
    if may_have_gpu():
        import torch

        gpu = torch.cuda.is_available()
    if (folder / QUICK_TAGGER).exists() and not gpu:
        from eigen_ray.models.quick_tagger import QuickTagger

        return QuickTagger(folder / QUICK_TAGGER)
    from eigen_ray.models.tagger import Tagger

    return Tagger.load(folder / TAGGER).to("cuda" if gpu else "cpu")


class _Blend:
    """Clues and rules, joined by whichever networks training added."""

    def __init__(self, model: Model) -> None:
        self._schema = model.kind.schema
        self._clues = ClueModel.load(model.folder / CLUES)
        self._scorer = _load_scorer(model) if "scorer" in model.card.parts else None

    def __call__(self, case: Case) -> Options:
        document = case.typed
        evidence = gather_evidence(document, case.votes, case.rules)
        options: Options = {name: [] for name in self._schema.classes}
        if evidence.words:
            scores = self._word_scores(case, evidence.words)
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
        chances, parts = verdict.chances, {"clues": contest.by_value(verdict.own)}
        if scored is not None:
            parts["scorer"] = contest.best(np.append(scored, 1 - scored.max(initial=0)))
            chances = chances * (parts["scorer"] + 0.02) ** _SCORER_TRUST
            chances /= chances.sum()
        ranked = np.argsort(-verdict.own, kind="stable")
        places = ranked[np.unique(contest.values[ranked], return_index=True)[1]]
        weak = verdict.strength < ranker.usual
        candidates = document.candidates(self._schema.fields[name].type)
        return [
            Option(
                candidates[places[value]],
                float(chances[value]),
                (UNFAMILIAR,) if weak[value] else (),
                {part: float(scores[value]) for part, scores in parts.items()},
            )
            for rank, value in enumerate(np.argsort(-chances[:-1], kind="stable"))
            if chances[value] >= NEGLIGIBLE or (rank <= RUNNERS_UP and chances[value])
        ]

    def _word_scores(self, case: Case, words: Words) -> list[WordScores]:
        assert self._clues.words, "the schema has classes of many values"
        columns, chances = word_columns(self._schema), self._clues.words.chances(words)
        classes, begins = np.zeros((2, len(chances), self._schema.class_count))
        if pages := case.tags:
            tagged = np.vstack([page.classes for page in pages])[:, columns]
            tagged[:, 0] = 1 - tagged[:, 1:].sum(axis=1)
            chances = _geometric_mean(chances, tagged)
        classes[:, columns] = chances = self._clues.words.smoothed(words, chances)
        begins += self._clues.words.begins(words, chances)[:, None]
        if pages:
            begins += _TAGGER_SHARE * (np.vstack([np.asarray(p.begins) for p in pages]) - begins)
        cuts = np.cumsum(list(map(len, case.typed.layouts)))[:-1]
        return list(map(WordScores, np.split(classes, cuts), np.split(begins, cuts)))


def _geometric_mean(clues: Floats, tagger: Floats) -> Floats:
    """Either may object to a class, though neither is sure enough to rule it out."""
    mixed = (clues + 0.01) ** (1 - _TAGGER_SHARE) * (tagger + 0.01) ** _TAGGER_SHARE
    return mixed / mixed.sum(axis=1, keepdims=True)


def _load_scorer(model: Model) -> "Scorer":
    from eigen_ray.models.scorer import Scorer

    # It is too small to gain from a GPU: finding the candidates takes as long as scoring them.
    return Scorer.load(model.folder / SCORER)
