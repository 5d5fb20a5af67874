"""The clue model: a ranker for each field of one value, and a word classifier for the rest."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy.special import softmax

from eigen_ray.document import Floats
from eigen_ray.extraction.evidence import Contest, Words
from eigen_ray.extraction.spans import along_chains
from eigen_ray.models.clues.weights import Weights

_BOND = 0.7  # Below 1, since each word's own clues know its neighbours already.
_EVEN_ODDS = 3.0  # The backing of a rule that is right half of the time.


@dataclass(frozen=True)
class Verdict:
    """Each value's probability; each candidate's by its `own` clues alone; and each value's
    `strength`, which is its evidence whatever else the document holds.
    """

    chances: Floats
    own: Floats
    strength: Floats


@dataclass(frozen=True)
class Ranker:
    """`trust` weighs four things: the clues, the rules, and absence where they speak or not.

    A value whose strength is below `usual` may have won only for want of rivals.
    """

    weights: Weights
    trust: Floats
    usual: float = -np.inf

    def judge(self, contest: Contest, backing: Floats) -> Verdict:
        scores = self.weights(contest.clues).astype(float)
        own = softmax(scores)
        chances = combine(contest.by_value(own), backing, self.trust)
        return Verdict(chances, own, (contest.best(scores) + self.trust[1] * backing)[:-1])


def combine(by_clues: Floats, backing: Floats, trust: Floats) -> Floats:
    scores = trust[0] * np.log(by_clues + 1e-12) + trust[1] * backing
    scores[-1] += trust[2 + is_silent(backing)]
    return softmax(scores)


def is_silent(backing: Floats) -> bool:
    """Whether the rules think no value as likely as not."""
    return bool(backing.max() < _EVEN_ODDS)


@dataclass(frozen=True)
class WordClassifier:
    classes: Weights
    joints: Weights
    changes: Weights

    def chances(self, words: Words) -> Floats:
        """(words, 1 + classes of many values)."""
        return softmax(self.classes(words.clues) + words.leaning, axis=1)

    def smoothed(self, words: Words, chances: Floats) -> Floats:
        """Let neighbours on a line that seem to belong together settle on one class."""
        stays, changes = self.changes(words.joints.wording).T
        bond = np.expm1(_BOND * (stays - changes).clip(0, 10)) * (words.joints.opens < 3)
        return along_chains(chances, bond)

    def begins(self, words: Words, chances: Floats) -> Floats:
        """For each word, the probability that it begins a value of its likeliest class."""
        return softmax(self.joints(words.joints.clues(chances.argmax(axis=1))), axis=1)[:, 1]


@dataclass(frozen=True)
class ClueModel:
    rankers: dict[str, Ranker]
    words: WordClassifier | None

    def save(self, path: Path) -> None:
        weights = {f"fields/{name}": ranker.weights for name, ranker in self.rankers.items()}
        weights |= vars(self.words) if self.words else {}
        arrays = {f"fields/{n}/trust": ranker.trust for n, ranker in self.rankers.items()}
        arrays |= {f"fields/{n}/usual": np.array([r.usual]) for n, r in self.rankers.items()}
        for name, held in weights.items():
            arrays |= {f"{name}/{part}": array for part, array in vars(held).items()}
        save_file({name: np.ascontiguousarray(array) for name, array in arrays.items()}, path)

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays = load_file(path)

        def weights(name: str) -> Weights:
            return Weights(arrays[f"{name}/codes"], arrays[f"{name}/values"])

        def ranker(name: str) -> Ranker:
            return Ranker(weights(name), arrays[f"{name}/trust"], arrays[f"{name}/usual"][0])

        names = [key.split("/")[1] for key in arrays if key.endswith("/trust")]
        rankers = {name: ranker(f"fields/{name}") for name in names}
        if "classes/codes" not in arrays:
            return cls(rankers, None)
        return cls(rankers, WordClassifier(*map(weights, ("classes", "joints", "changes"))))
