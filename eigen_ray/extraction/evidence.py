"""All that the clue model is shown of a document, in training and in extraction alike."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from eigen_ray.document import Floats, Indices
from eigen_ray.extraction.options import WordScores, options_from_words
from eigen_ray.models.clues.codes import Clues, Family, encode
from eigen_ray.models.clues.finder import ClueFinder, Joints
from eigen_ray.models.surroundings import key_of
from eigen_ray.models.voting import trust_rules
from eigen_ray.rules.ruleset import RuleSet, Votes
from eigen_ray.schema import Kind, Schema
from eigen_ray.values import Mention, TypedDocument, comparable

ABSENT = int(encode(Family.RELATION, [("absent", [1])])[0, 0])
_DOUBT = 0.05  # Rules are never taken to be surer than this leaves them.


@dataclass(frozen=True)
class Contest:
    """The candidates for a field of one value, and lastly one that stands for its absence.

    `values` numbers their distinct values, with absence last. `keys` are `key_of` their places.
    """

    clues: Clues
    values: Indices
    keys: Indices

    def by_value(self, chances: Floats) -> Floats:
        """Sum the candidates' chances. A value that is printed twice is the likelier for it."""
        return np.bincount(self.values, chances).astype(float)

    def best(self, scores: Floats) -> Floats:
        """The highest of the candidates' scores, for each value."""
        best = np.full(self.values[-1] + 1, -np.inf)
        np.maximum.at(best, self.values, scores)
        return best


@dataclass(frozen=True)
class Words:
    """`leaning` is (words, 1 + classes of many values): the rules' view, as log weights."""

    clues: Clues
    joints: Joints
    leaning: Floats


@dataclass(frozen=True)
class Evidence:
    """`backing` has, for each value in a field's contest, the log-odds that the rules add."""

    contests: dict[str, Contest]
    backing: dict[str, Floats]
    words: Words | None


def gather_evidence(document: TypedDocument, votes: Sequence[Votes], rules: RuleSet) -> Evidence:
    schema = rules.schema
    if not any(map(len, document.layouts)):
        return Evidence({}, {}, None)
    finder, ruled = ClueFinder(document), [trust_rules(page, rules) for page in votes]
    single = {name: spec.type for name, spec in schema.fields.items() if not spec.many}
    voted = [name for name in single if schema.class_of(name) in rules.classes]
    options = options_from_words(document, list(map(WordScores, ruled)), schema, voted)
    by_kind = {kind: _contest(document, finder, kind) for kind in set(single.values())}
    backing = {}
    for name, kind in single.items():
        numbers = by_kind[kind][1]
        belief = np.zeros(len(numbers) + 1)
        for option in reversed(options.get(name, [])):
            if (number := numbers.get(_value(document, option.mention, kind))) is not None:
                belief[number] = option.confidence
        backing[name] = np.log1p(belief / _DOUBT) - np.log1p(-belief / (1 + _DOUBT))
    words = None
    if len(columns := word_columns(schema)) > 1:
        words = _words(finder, np.vstack(votes) > 0, np.vstack(ruled)[:, columns])
    return Evidence({name: by_kind[kind][0] for name, kind in single.items()}, backing, words)


def word_columns(schema: Schema) -> list[int]:
    """The classes that are told word by word: "no field", and those with many values."""
    return [0, *(column for column, spec in enumerate(schema.classes.values(), 1) if spec.many)]


def _value(document: TypedDocument, mention: Mention, kind: Kind) -> Hashable:
    return comparable(kind, document.settle(mention)[0].value)


def _contest(
    document: TypedDocument, finder: ClueFinder, kind: Kind
) -> tuple[Contest, dict[Hashable, int]]:
    mentions = document.candidates(kind)
    values = [_value(document, mention, kind) for mention in mentions]
    numbers = {value: number for number, value in enumerate(dict.fromkeys(values))}
    clues = finder.of_candidates(kind, values) if mentions else np.zeros((0, 1), np.uint32)
    clues = np.pad(clues, ((0, 1), (0, 0)))
    clues[-1, 0] = ABSENT
    keys = np.array([key_of(mention.place) for mention in mentions], np.int64)
    return Contest(clues, np.array([*map(numbers.get, values), len(numbers)]), keys), numbers


def _words(finder: ClueFinder, fired: np.ndarray, ruled: Floats) -> Words:
    silent = fired.sum(axis=1) == 0
    told = np.c_[np.ones_like(silent), silent, fired] * np.arange(1, fired.shape[1] + 3)
    ruled[:, 0] = 1 - ruled[:, 1:].sum(axis=1)
    leaning = np.log(ruled + 2 * _DOUBT / ruled.shape[1] ** 0.5) * ~silent[:, None]
    clues = np.c_[finder.of_words(), encode(Family.VOTE, [("rule", told)])]
    return Words(clues, finder.of_joints(), leaning.astype(np.float32))
