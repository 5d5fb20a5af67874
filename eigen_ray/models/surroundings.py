"""What the scorer sees of a candidate: the words around it, and never its own value."""

import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from eigen_ray.document import Floats, Indices, Mask
from eigen_ray.layout import Layout
from eigen_ray.schema import Kind
from eigen_ray.values import Mention, Place, TypedDocument, plain

LEFT, ABOVE, RIGHT, BELOW = 5, 9, 3, 3
NEIGHBOURS = 1 + LEFT + ABOVE + RIGHT + BELOW  # First, a caption in the value's own word.
OFFSETS, TRAITS = 8, 15
FORM = 5  # The first traits are of size and form; the others are of position.
NOBODY = 0
"""The shape of an empty place among the neighbours."""

_SHAPES = [
    re.compile(pattern)
    for pattern in (
        r"\W*\d{1,3}\W*",
        r"\W*\d+\W*",
        r"\D{0,3}\d[\d.,' ]*[.,]\d{1,3}\D{0,3}",
        r".*\d[-/.]\w{1,3}[-/.]\d.*",
        r".*\d:\d\d.*",
        r".*\d[-/].*|.*[-/]\d.*",
        r".*\d.*",
        r"\W*",
        r".*:",
        r".*,",
        r"\(.*|.*\)",
        r".*",
    )
]
SHAPES = len(_SHAPES) + 1
_LETTERS = re.compile(r"[^\W\d_]+")
_SPREAD = 0.35  # A step sideways counts this much of a step up or down.


@dataclass(frozen=True)
class Views:
    """A row for each candidate.

    `tokens` and `shapes` are (candidates, NEIGHBOURS), and `offsets` adds an axis of OFFSETS.
    `ends` has the shapes of the candidate's first and last words, and `traits` more of it.
    """

    tokens: Indices
    shapes: Indices
    offsets: Floats
    ends: Indices
    traits: Floats

    def __len__(self) -> int:
        return len(self.tokens)

    def __getitem__(self, rows: slice | np.ndarray) -> "Views":
        return Views(*(array[rows] for array in vars(self).values()))

    @classmethod
    def join(cls, parts: Sequence["Views"]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


@dataclass(frozen=True)
class _Candidates:
    keys: Indices
    first: Indices
    last: Indices
    glued: Indices
    boxes: Floats
    traits: Floats


class Surroundings:
    """A document's words and candidates as arrays, from which any candidate's view is cut.

    Neighbours are found once a word, so the cost grows with the page and not with its square.
    """

    def __init__(self, document: TypedDocument, kinds: Iterable[Kind]) -> None:
        layouts = document.layouts
        self._starts = starts = np.cumsum([0, *map(len, layouts)])
        texts = [text for layout in layouts for text in layout.texts]
        # One more word stands for "nobody", at the index -1.
        self.tokens = np.array([*map(token_of, texts), 0], np.uint32)
        self._shapes = np.array([*map(shape_of, texts), NOBODY], np.uint8)
        boxes = list(map(_in_text_heights, layouts))
        self._boxes = np.vstack([*boxes, np.zeros((1, 4))]).astype(np.float32)
        self._cell = np.concatenate([*(layout.cell for layout in layouts), [-1]]).astype(np.int32)
        near = [
            np.where(found < 0, -1, found + start)
            for layout, page, start in zip(layouts, boxes, starts, strict=False)
            for found in [_neighbours(layout, page)]
        ]
        self._near = np.vstack([*near, np.full((1, NEIGHBOURS - 1), -1)]).astype(np.int32)
        self._candidates = {
            kind: self._measure(document.candidates(kind), layouts, starts) for kind in kinds
        }

    def keys(self, kind: Kind) -> Indices:
        """`key_of` each candidate's place."""
        return self._candidates[kind].keys

    def overlapping(self, kind: Kind, places: Sequence[Place]) -> Mask:
        """The candidates that start or end within any of the places."""
        words = [self._starts[place.page] + word for place in places for word in place.words]
        held = self._candidates[kind]
        return np.isin(held.first, words) | np.isin(held.last, words)

    def views(self, kind: Kind, rows: slice | np.ndarray = slice(None)) -> Views:
        held = self._candidates[kind]
        first, last, own = held.first[rows], held.last[rows], held.boxes[rows, None]
        split = LEFT + ABOVE
        near = np.c_[first, self._near[first, :split], self._near[last, split:]]
        tokens, shapes, boxes = self.tokens[near], self._shapes[near], self._boxes[near]
        tokens[:, 0] = held.glued[rows]
        shapes[:, 0] = np.where(tokens[:, 0] > 0, shape_of("a:"), NOBODY)

        across, down = boxes[..., ::2], boxes[..., 1::2]
        distances = [
            across[..., 0] - own[..., 0],
            across[..., 1] - own[..., 2],
            across.mean(-1) - own[..., ::2].mean(-1),
            (own[..., 0] - across[..., 1]).clip(0) - (across[..., 0] - own[..., 2]).clip(0),
            down[..., 0] - own[..., 1],
            down[..., 1] - own[..., 3],
        ]
        ends = np.where(np.arange(NEIGHBOURS) <= split, first[:, None], last[:, None])
        offsets = [
            *(np.arcsinh(distance) / 2 for distance in distances),
            self._cell[near] == self._cell[ends],
            (across[..., 0] < own[..., 2]) & (own[..., 0] < across[..., 1]),
        ]
        return Views(
            tokens,
            shapes,
            (np.stack(offsets, axis=-1) * (shapes != NOBODY)[..., None]).astype(np.float16),
            self._shapes[np.c_[first, last]],
            held.traits[rows],
        )

    def _measure(self, found: list[Mention], layouts: list[Layout], starts: Indices) -> _Candidates:
        places = [mention.place for mention in found]
        page, first, last, count, start = (
            np.array(
                [(p.page, p.words[0], p.words[-1], len(p.words), p.start) for p in places], int
            )
            .reshape(-1, 5)
            .T
        )
        words = np.array([word for place in places for word in place.words], int)
        words += np.repeat(starts[page], count)
        first, last, bounds = first + starts[page], last + starts[page], np.cumsum(count) - count

        def hulls(boxes: Floats) -> Floats:
            corners = np.minimum.reduceat(boxes[words, :2], bounds)
            return np.c_[corners, np.maximum.reduceat(boxes[words, 2:], bounds)]

        line = np.concatenate([*(layout.line for layout in layouts), [-1]])
        on_page = hulls(np.vstack([*(layout.boxes for layout in layouts), np.zeros((1, 4))]))
        traits = [
            np.log(count) / 2,
            np.log([len(mention.text) for mention in found]) - 2,
            np.log1p(line[last] - line[first]),
            line[last] > line[first],
            start > 0,
            (on_page[:, 0] + on_page[:, 2]) / 2,
            on_page[:, 1],
            np.log1p(line[first]) / 3,
            np.log(self._boxes[first, 3] - self._boxes[first, 1]).clip(-1, 1),
            self._cell[first - 1] != self._cell[first],
            self._cell[last + 1] != self._cell[last],
            line[first - 1] != line[first],
            line[last + 1] != line[last],
            page == 0,
            page == len(layouts) - 1,
        ]
        glued = [p.start and token_of(layouts[p.page].texts[p.words[0]][: p.start]) for p in places]
        return _Candidates(
            np.array(list(map(key_of, places)), np.int64),
            first.astype(np.int32),
            last.astype(np.int32),
            np.array(glued, np.uint32),
            hulls(self._boxes),
            np.stack(traits, axis=1).astype(np.float16),
        )


def key_of(place: Place) -> int:
    """Tuples of integers hash alike in every process."""
    return hash((place.page, place.words, place.start))


@lru_cache(maxsize=2**16)
def token_of(text: str) -> int:
    """A checksum of a word's letters, or of a sign. Figures have none, and give 0.

    >>> token_of("Échéance:") == token_of("ECHEANCE"), token_of("12.50")
    (True, 0)
    """
    letters = "".join(_LETTERS.findall(plain(text)))
    sign = "" if any(map(str.isdigit, text)) else text[:1]
    return zlib.crc32((letters or sign).encode(errors="replace"))


@lru_cache(maxsize=2**16)
def shape_of(text: str) -> int:
    return next(number for number, shape in enumerate(_SHAPES, 1) if shape.fullmatch(text[:40]))


def _in_text_heights(layout: Layout) -> Floats:
    boxes = layout.boxes * np.tile((layout.aspect, 1), 2)
    return boxes / np.median(boxes[:, 3] - boxes[:, 1]) if len(boxes) else boxes


def _neighbours(layout: Layout, boxes: Floats) -> Indices:
    """For each word, those to its left, above, right and below; else -1."""
    count, line = len(layout), layout.line
    if not count:
        return np.zeros((0, NEIGHBOURS - 1), int)

    def along(steps: Indices) -> Indices:
        words = np.arange(count)[:, None] + steps
        level = (words >= 0) & (words < count) & (line[words % count] == line[:, None])
        return np.where(level, words, -1)

    centres = (boxes[:, :2] + boxes[:, 2:]) / 2 * (_SPREAD, 1)
    tree = KDTree(centres)

    def across(direction: int, wanted: int) -> Indices:
        tried = np.arange(1, min(4 * wanted, count) + 1)
        words = tree.query(centres + np.array([0, 1.5 * direction]), tried)[1]
        words = np.where(np.sign(line[words] - line[:, None]) == direction, words, -1)
        words = np.pad(words, ((0, 0), (0, wanted)), constant_values=-1)
        return np.take_along_axis(words, np.argsort(words < 0, kind="stable")[:, :wanted], axis=1)

    left, right = along(-np.arange(1, LEFT + 1)), along(np.arange(1, RIGHT + 1))
    return np.hstack([left, across(-1, ABOVE), right, across(1, BELOW)])
