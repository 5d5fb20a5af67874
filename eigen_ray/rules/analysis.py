"""How rules behave: coverage, overlap, conflict and precision."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from eigen_ray.document import Indices, Mask
from eigen_ray.labels.alignment import Alignment
from eigen_ray.rules.ruleset import RuleSet, Votes


@dataclass(frozen=True)
class RuleStatistics:
    """Counts of words, but for `documents`. `judged` are the votes that a label can check."""

    name: str
    field: str | None
    documents: int
    votes: int
    overlaps: int
    conflicts: int
    right: int
    judged: int

    @property
    def precision(self) -> float | None:
        return self.right / self.judged if self.judged else None


@dataclass(frozen=True)
class RuleReport:
    """`conflicts` has, for each pair of rules, the words on which they vote differently."""

    documents: int
    words: int
    rules: list[RuleStatistics]
    failed: dict[str, str]
    conflicts: list[list[int]]


class VoteTally:
    """Sums up the votes on any number of documents. Few patterns recur, so it stays small."""

    def __init__(self, rules: RuleSet) -> None:
        self._rules = rules
        self._patterns: Counter[bytes] = Counter()
        self._taught: Counter[bytes] = Counter()
        self.documents = 0
        self.reached = np.zeros(len(rules), int)
        self.right = np.zeros(len(rules), int)
        self.judged = np.zeros(len(rules), int)
        # For each class: its labelled words, and those of them on which one of its rules fires.
        self.labelled = np.zeros(rules.schema.class_count)
        self.recalled = np.zeros(rules.schema.class_count)

    def add(self, pages: Iterable[Votes], alignment: Alignment | None = None) -> None:
        votes = np.vstack([np.zeros((0, len(self._rules)), np.uint8), *pages])
        self.documents += 1
        self.reached += votes.any(axis=0)
        heard = votes[votes.any(axis=1)]  # Most words have no vote, and are counted at once.
        self._patterns.update(_rows(heard))
        if len(heard) < len(votes):
            self._patterns[bytes(len(self._rules))] += len(votes) - len(heard)
        if alignment is not None and len(votes):
            self._judge(votes, alignment)

    def _judge(self, votes: Votes, alignment: Alignment) -> None:
        classes, fired = self._rules.classes, votes > 0
        possible = np.vstack(alignment.possible_classes())
        self._taught.update(_rows(np.c_[votes, possible]))
        checkable = fired & alignment.known[classes]
        self.judged += checkable.sum(axis=0)
        self.right += (checkable & possible[:, classes]).sum(axis=0)

        voted = fired @ np.eye(len(self.labelled), dtype=bool)[classes]
        self.labelled[0] += possible[:, 0].sum()
        for target in alignment.targets:
            places = [alignment.flat(place) for place in target.places]
            self.labelled[target.field_class] += len(places[0])
            self.recalled[target.field_class] += max(
                voted[place, target.field_class].sum() for place in places
            )

    def patterns(self) -> tuple[Votes, Indices]:
        """The distinct rows of votes, and how many words have each."""
        return _counted(self._patterns, len(self._rules))

    def lessons(self) -> tuple[Votes, Mask, Indices]:
        """The same for labelled words, each row with the classes that the label allows."""
        rows, counts = _counted(self._taught, len(self._rules) + len(self.labelled))
        return rows[:, : len(self._rules)], rows[:, len(self._rules) :] > 0, counts

    def report(self, failed: dict[str, str]) -> RuleReport:
        votes, counts = self.patterns()
        fired, classes = votes > 0, self._rules.classes
        overlaps = fired & (fired.sum(axis=1, keepdims=True) > 1)
        conflicts = fired & (fired @ (classes[:, None] != classes))
        columns = np.c_[
            self.reached,
            counts @ fired,
            counts @ overlaps,
            counts @ conflicts,
            self.right,
            self.judged,
        ]
        statistics = [
            RuleStatistics(rule.name, rule.field, *row)
            for rule, row in zip(self._rules.rules, columns.tolist(), strict=True)
        ]
        pairs = (fired.T * counts) @ fired * (classes[:, None] != classes)
        return RuleReport(self.documents, int(counts.sum()), statistics, failed, pairs.tolist())


def _rows(array: Votes) -> list[bytes]:
    if not len(array):
        return []
    return np.ascontiguousarray(array).view(f"V{array.shape[1]}").ravel().tolist()


def _counted(rows: Counter[bytes], width: int) -> tuple[Votes, Indices]:
    distinct = sorted(rows)
    array = np.frombuffer(b"".join(distinct), np.uint8).reshape(len(distinct), width)
    return array, np.array([rows[row] for row in distinct], int)
