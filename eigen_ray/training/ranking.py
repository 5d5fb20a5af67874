"""Learning a field of one value from its labels, the rules and the unlabelled pool."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import starmap

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from eigen_ray.document import Floats, Mask
from eigen_ray.extraction.clue_model import Ranker, combine, is_silent
from eigen_ray.extraction.evidence import ABSENT, Contest
from eigen_ray.models.clues.codes import Clues
from eigen_ray.models.clues.finder import first_guesses
from eigen_ray.models.clues.weights import Weights
from eigen_ray.models.surroundings import key_of
from eigen_ray.training.corpus import Corpus
from eigen_ray.training.regression import fit_ranking

FOLDS = 3
_TAKEN_WHOLE = 20  # Labelled documents. Of the others, only the strongest rivals are kept.
_RIVALS = 80
_ROUNDS = (0.3, 0.55, 0.8)  # The share of the pool, surest first, that each round learns from.
_POOL_WEIGHT = 0.2
_PRESUMED_ABSENT = 2.5  # Log-odds.
_STUBBORNNESS = np.array([2, 2, 1, 0.025])  # How hard it is for the labels to move each trust.


@dataclass(frozen=True)
class _Case:
    contest: Contest
    backing: Floats
    right: Mask


def learn_ranker(corpus: Corpus, name: str) -> Ranker:
    cases = list(_cases(corpus, name))
    # With no example to go by, only a rule may find the field.
    shown = any(not case.right[-1] for case in cases)
    guesses = first_guesses(name) if shown else {ABSENT: _PRESUMED_ABSENT}
    taught = [(case.contest.clues, case.right, 1.0) for case in cases[:_TAKEN_WHOLE]]
    weights = fit_ranking(taught, guesses)
    if rest := cases[_TAKEN_WHOLE:]:
        taught += [(*_rivals(c.contest, c.right, weights(c.contest.clues)), 1.0) for c in rest]
        weights = fit_ranking(taught, guesses)
    folds = [
        fit_ranking([t for n, t in enumerate(taught) if n % FOLDS != fold], guesses)
        for fold in range(FOLDS)
    ]
    ranker = Ranker(weights, _trust(cases, folds))

    pool = [v.evidence for v in corpus.pool if v.evidence and v.evidence.contests]
    for share in _ROUNDS if pool else ():
        answered = []
        for evidence in pool:
            contest = evidence.contests[name]
            verdict = ranker.judge(contest, evidence.backing[name])
            winners = contest.values == verdict.chances.argmax()
            answered.append((verdict.chances.max(), _rivals(contest, winners, verdict.own)))
        surest = sorted(answered, key=lambda pair: -pair[0])[: round(share * len(pool))]
        guessed = [(*entrants, _POOL_WEIGHT) for _, entrants in surest]
        ranker = Ranker(fit_ranking(taught + guessed, guesses), ranker.trust)
    seen = [(c.contest, c.backing) for c in cases] + [
        (e.contests[name], e.backing[name]) for e in pool
    ]
    return replace(ranker, usual=_usual_strength(ranker, seen))


def _usual_strength(ranker: Ranker, seen: Sequence[tuple[Contest, Floats]]) -> float:
    """Half way from a typical runner-up, which wins where the value is missing, to a winner."""
    pairs = [np.sort(v.strength)[-2:] for v in starmap(ranker.judge, seen) if len(v.strength) > 1]
    return float(np.median(pairs, axis=0).mean()) if pairs else -np.inf


def _cases(corpus: Corpus, name: str) -> Iterator[_Case]:
    """The labelled documents where the value is a candidate, or is said to be absent."""
    column = corpus.kind.schema.class_of(name)
    for voted, alignment in corpus.labelled:
        if voted.evidence and voted.evidence.contests and alignment.known[column]:
            contest = voted.evidence.contests[name]
            targets = [target for target in alignment.targets if target.field_class == column]
            keys = [key_of(place) for target in targets for place in target.places]
            right = np.append(np.isin(contest.keys, keys), not targets)
            if right.any():
                yield _Case(contest, voted.evidence.backing[name], right)


def _rivals(contest: Contest, right: Mask, scores: Floats) -> tuple[Clues, Mask]:
    kept = right.copy()
    kept[np.argsort(-scores)[:_RIVALS]] = kept[-1] = True
    return contest.clues[kept], right[kept]


def _trust(cases: Sequence[_Case], folds: Sequence[Weights]) -> Floats:
    """Weigh the clues against the rules, on documents that the clues were not learnt from."""
    judged = [
        (c.contest.by_value(softmax(folds[n % FOLDS](c.contest.clues))), c)
        for n, c in enumerate(cases)
    ]

    # Silence tells of absence only as far as the rules find the values that are there.
    silent = [is_silent(case.backing) for case in cases if not case.right[-1]]
    usual = np.array([1, 1, 0, -np.log((sum(silent) + 0.5) / (len(silent) + 0.5))])

    def loss(trust: Floats) -> float:
        right = [
            combine(by_clues, case.backing, trust)[np.unique(case.contest.values[case.right])].sum()
            for by_clues, case in judged
        ]
        # One hopeless document must not decide it.
        return -np.log(np.array(right) + 0.01).sum() + _STUBBORNNESS @ (trust - usual) ** 2

    return minimize(loss, usual, method="L-BFGS-B", bounds=[(0.2, 2), (0, 2), (-8, 8), (-8, 8)]).x
