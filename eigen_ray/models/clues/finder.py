"""The clues of a document's candidates and words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from eigen_ray.document import Indices
from eigen_ray.models.clues.around import words_around
from eigen_ray.models.clues.codes import (
    Clues,
    Fact,
    Family,
    bucket,
    encode,
    pattern_of,
    stem_of,
    steps,
)
from eigen_ray.models.clues.lines import line_facts
from eigen_ray.models.clues.relations import relations
from eigen_ray.models.surroundings import shape_of, token_of
from eigen_ray.schema import Kind
from eigen_ray.values import FREE_KINDS, TypedDocument

_INSIDE = 12  # Words of a candidate that are looked at.
_MEMBERS = 6  # The same, of a word's cell or line.
_COLON = shape_of("a:")


class ClueFinder:
    """Facts are worked out once a word, and a candidate takes those of its first and its last.

    Words are counted through the whole document, which must have some.
    """

    def __init__(self, document: TypedDocument) -> None:
        self._document, layouts = document, document.layouts
        self._starts = np.cumsum([0, *map(len, layouts)])[:-1]
        self._texts = [text for layout in layouts for text in layout.texts]
        # One more word stands for nobody, at the index -1.
        self._token, self._stem, self._shape, self._pattern = (
            np.array([*map(code, self._texts), 0], np.int64)
            for code in (token_of, stem_of, shape_of, pattern_of)
        )
        self._page = np.repeat(np.arange(len(layouts)), list(map(len, layouts)))
        offsets = self._starts[self._page]
        self._line_number = np.concatenate([layout.line for layout in layouts])
        self._line = np.append(self._line_number + offsets, -1)
        self._cell = np.append(np.concatenate([layout.cell for layout in layouts]) + offsets, -1)
        self._boxes = np.vstack([layout.boxes for layout in layouts])
        pages = list(map(words_around, layouts))
        joined = {name: np.concatenate([page[name] for page in pages]) for name in pages[0]}
        self._near = {name: np.where(w < 0, -1, (w.T + offsets).T) for name, w in joined.items()}

    def of_candidates(self, kind: Kind, values: Sequence[Any]) -> Clues:
        """`values` has each candidate's comparable value. There must be some."""
        mentions = self._document.candidates(kind)
        places = [mention.place for mention in mentions]
        page, first, last, count, start = np.array(
            [(p.page, p.words[0], p.words[-1], len(p.words), p.start) for p in places]
        ).T
        first, last = first + self._starts[page], last + self._starts[page]
        glued = [at and token_of(self._texts[w][:at]) for w, at in zip(first, start, strict=True)]
        wording = [*self._wording(first, last, np.array(glued)), ("words", bucket(count))]
        wording.append(("length", bucket([len(mention.text) for mention in mentions])))
        position = list(self._position(first, last))
        related = list(relations(mentions, values, kind))
        if kind in FREE_KINDS:
            inside = np.array([(place.words + (-1,) * _INSIDE)[:_INSIDE] for place in places])
            inside = np.where(inside < 0, -1, inside + self._starts[page, None])
            wording += self._contents(first, last, inside)
        else:
            order = np.arange(len(mentions)) + 1
            position += [("from the first", bucket(order)), ("from the last", bucket(order[::-1]))]
            # As the two dates of a range are.
            close = (first[1:] - last[:-1] <= 2) & (self._line[first[1:]] == self._line[last[:-1]])
            related.append(("paired", 1 + np.r_[False, close] + 2 * np.r_[close, False]))
        families = Family.WORDING, Family.POSITION, Family.RELATION
        return np.hstack(list(map(encode, families, (wording, position, related))))

    def of_words(self) -> Clues:
        words = np.arange(len(self._texts))
        wording = [*self._wording(words, words, 0 * words), *self._company(words)]
        wording += [("word", self._token[words] + 1), ("stem", self._stem[words])]
        wording.append(("length", bucket(list(map(len, self._texts)))))
        position = self._position(words, words)
        pages = [n for n, layout in enumerate(self._document.layouts) if len(layout)]
        parts = [encode(Family.RELATION, line_facts(self._document, page)) for page in pages]
        own = encode(Family.WORDING, wording), encode(Family.POSITION, position)
        return np.hstack([*own, np.vstack(parts)])

    def of_joints(self) -> "Joints":
        words = np.arange(len(self._texts))
        opens, over = self._opens(words), self._near["over"]
        left, top, right, bottom = self._boxes.T
        leading = (top - bottom[over]) / (bottom - top).clip(1e-6)
        aligned = abs(left - left[over]) < 0.02
        scale = np.array([layout.aspect for layout in self._document.layouts])[self._page]
        heights = (bottom - top).clip(1e-6)
        gap = scale * (left - right[words - 1]) / np.maximum(heights, heights[words - 1])
        lift = abs(bottom - bottom[words - 1]) / heights
        facts = [
            ("colon", self._colons(words)),
            ("gap", 4 * np.digitize(gap, [0.25, 0.45, 0.7, 1.5, 3]) + opens),
            ("lift", 4 * np.digitize(lift, [0.12, 0.3]) + opens),
            ("word", self._token[words] + 1),
            ("previous word", self._token[words - 1] + 1),
            ("shape", 4 * self._shape[words] + opens),
            ("pattern", 4 * self._pattern[words] + opens),
            ("previous shape", 4 * self._shape[words - 1] + opens),
            ("previous pattern", 4 * self._pattern[words - 1] + opens),
        ]
        setting = 8 * opens + 2 * np.digitize(leading, [0.4, 0.8, 1.5]) + aligned
        return Joints(encode(Family.WORDING, facts), opens, over, setting)

    def _opens(self, words: Indices) -> Indices:
        """1 within a cell, 2 at the start of one, and 3 at the start of a line."""
        cell, line = self._cell, self._line
        return 1 + (cell[words - 1] != cell[words]) + (line[words - 1] != line[words])

    def _wording(self, first: Indices, last: Indices, glued: Indices) -> Iterator[Fact]:
        token, stem, shape, near = self._token, self._stem, self._shape, self._near
        left, above = near["left"][first], near["above"][first]
        # A caption counts the same whether it stands to the left or above.
        caption = np.where((token[left[:, :1]] > 0) | (glued[:, None] > 0), left, above)
        yield "caption", np.c_[glued, token[caption]]
        yield "caption stem", stem[caption]
        yield "caption pair", 3 * token[caption[:, :-1]] + token[caption[:, 1:]]
        yield "just before", np.where(glued > 0, glued, token[left[:, 0]]) + 1
        yield "left", token[left]
        yield "above", token[above]
        yield "heading", token[near["heading"][first]]
        yield "on the line", stem[near["line"][first]]
        yield "line before", stem[near["line before"][first]]
        yield "line after", stem[near["line after"][last]]
        yield "shape above", shape[above[:, 0]] + 1
        yield "shape below", shape[near["below"][last]] + 1
        yield "opens", self._opens(first) + 4 * (glued > 0)
        yield "closes", self._opens(last + 1)
        ends = {"previous": first - 1, "first": first, "last": last, "next": last + 1}
        for name, words in ends.items():
            yield f"{name} shape", shape[words] + 1
            yield f"{name} pattern", self._pattern[words] + 1
        yield "previous word", token[first - 1] + 1
        yield "next word", token[last + 1] + 1

    def _contents(self, first: Indices, last: Indices, inside: Indices) -> Iterator[Fact]:
        token, lines = self._token, self._line[last] - self._line[first] + 1
        gaps = (np.diff(self._cell[inside]) > 0) & (np.diff(self._line[inside]) == 0)
        yield "gaps", 1 + gaps.any(axis=1)
        yield "lines", lines
        yield "first word", token[first]
        yield "last word", token[last]
        yield "inside", token[inside]
        yield "shape inside", self._shape[inside]
        yield "last line", token[self._near["line"][last]] * (lines > 1)[:, None]

    def _company(self, words: Indices) -> Iterator[Fact]:
        """What a word's cell and line are made of."""
        shape = self._shape
        for name, group in (("line", self._line[:-1]), ("cell", self._cell[:-1])):
            start, stop = np.searchsorted(group, group), np.searchsorted(group, group, "right")
            members = start[:, None] + np.arange(_MEMBERS)
            members = np.where(members < stop[:, None], members, -1)
            yield f"{name} shapes", shape[members]
            yield f"{name} size", bucket(stop - start)
            yield f"{name} start", shape[start]
            yield f"{name} end", shape[stop - 1]
        yield "heading stem", self._stem[self._near["heading"]]
        yield "cell stems", self._stem[members]
        yield "cell pattern", self._pattern[start]
        yield "before the cell", shape[start - 1] + 1
        yield "after the cell", shape[stop] + 1
        yield "colon", self._colons(words)

    def _colons(self, words: Indices) -> Indices:
        """Whether a colon comes earlier in the word's cell, and whether one is still to come."""
        cell, colon = self._cell[:-1], self._shape[words] == _COLON
        so_far = np.r_[0, np.cumsum(colon)]
        start, stop = np.searchsorted(cell, cell), np.searchsorted(cell, cell, "right")
        return 1 + (so_far[words] > so_far[start]) + 2 * (so_far[stop] > so_far[words])

    def _position(self, first: Indices, last: Indices) -> Iterator[Fact]:
        left, top, right, bottom = self._boxes.T
        heights, page = bottom - top, self._page[first]
        yield "size", np.digitize(heights[first] / np.median(heights), [0.85, 1.15, 1.5]) + 1
        yield "page", 1 + (page == 0) + 2 * (page == len(self._starts) - 1)
        yield "line number", bucket(self._line_number[first] + 1)
        yield "down", np.c_[steps(top[first], 3), 10 + steps(top[first], 8)]
        yield "from the left", steps(left[first], 5)
        yield "from the right", steps(right[last], 5)


@dataclass(frozen=True)
class Joints:
    """What tells whether each word begins a value or carries one on, once classes are known."""

    wording: Clues
    opens: Indices
    over: Indices
    setting: Indices

    def clues(self, classes: Indices) -> Clues:
        follows = classes == np.r_[-1, classes[:-1]]
        under = (self.over >= 0) & (classes == classes[self.over])
        link = 4 * self.opens + 2 * follows + under
        general = [("link", link), ("setting", 4 * self.setting + 2 * follows + under)]
        by_class = encode(Family.WORDING, [("link by class", 16 * classes + link)])
        return np.c_[self.wording, encode(Family.VOTE, general), by_class]


def first_guesses(name: str) -> dict[int, float]:
    """Weights to start a field from: its name may be its caption, and values fill their cells."""
    words = re.findall(r"[^\W\d_]+", name)
    named = [(told, [code(w)]) for w in words for told, code in _NAMING]
    whole = [("opens", [2]), ("opens", [3]), ("closes", [2]), ("closes", [3]), ("gaps", [1])]
    return {
        int(code): weight
        for facts, weight in ((named, 0.6), (whole, 1.0))
        for fact in facts
        for code in encode(Family.WORDING, [fact])[0]
    }


_NAMING = ("caption", token_of), ("caption stem", stem_of)
