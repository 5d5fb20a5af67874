"""Reading order, lines and cells, from geometry alone."""

from bisect import bisect
from functools import cached_property
from itertools import chain, pairwise
from operator import itemgetter
from unicodedata import normalize

import numpy as np
from scipy.spatial import KDTree

from eigen_ray.document import Floats, Indices, Mask, Page

CELL_GAP = 1.0  # The widest space inside a cell, in text heights.
_NEIGHBOURS = 6


class Layout:
    """A page turned upright, with its words in reading order.

    A cell is a run of words with only ordinary spaces between them, and a line is the cells at
    one height. Every array here is in reading order; `order` gives each word's index on the page.
    `boxes` are in 0-1 of the printed area, so margins and the size of a scan do not matter.
    """

    def __init__(self, page: Page) -> None:
        self.page = page
        boxes = _upright(page)
        # Sorting first makes ties, and so the result, independent of the order in the file.
        keys = list(zip(boxes.tolist(), page.texts, strict=True))
        sort = np.array(sorted(range(len(page)), key=keys.__getitem__), int)
        lines = _lines(boxes[sort], _cells(boxes[sort]))
        cells = [cell for line in lines for cell in line]

        self.order: Indices = sort[[word for cell in cells for word in cell]]
        composed = (normalize("NFC", page.texts[word]) for word in self.order.tolist())
        self.texts = [" ".join(text.split()) for text in composed]
        self.cell: Indices = np.repeat(np.arange(len(cells)), [len(cell) for cell in cells])
        self.line: Indices = np.repeat(np.arange(len(lines)), [len(ln) for ln in lines])[self.cell]
        self.line_count = len(lines)

        corner = boxes[:, :2].min(axis=0, initial=np.inf)
        size = np.maximum(boxes[:, 2:].max(axis=0, initial=-np.inf) - corner, 1e-6)
        self.boxes: Floats = (boxes[self.order] - np.tile(corner, 2)) / np.tile(size, 2)
        self.aspect = float(size[0] / size[1])

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def starts_cell(self) -> Mask:
        return np.diff(self.cell, prepend=-1) > 0

    @cached_property
    def heading(self) -> Indices:
        """For each word, the one that heads its column, or -1.

        That is the nearest, sideways, on the last line above with several cells and no figures.
        """
        figures = np.bincount(self.line, [any(map(str.isdigit, text)) for text in self.texts])
        cells = np.bincount(self.line, self.starts_cell)
        left, _, right, _ = self.boxes.T
        heading = np.full(len(self), -1)
        for line, last in pairwise(
            [*np.flatnonzero((cells > 1) & (figures == 0)), self.line_count]
        ):
            start, middle, stop = np.searchsorted(self.line, [line, line + 1, last + 1])
            inner = np.minimum(right[middle:stop, None], right[start:middle])
            overlap = inner - np.maximum(left[middle:stop, None], left[start:middle])
            heading[middle:stop] = start + overlap.argmax(axis=1)
        return heading

    @cached_property
    def text(self) -> str:
        """The page as one string: spaces part words, tabs part cells, and newlines end lines."""
        breaks = np.diff(self.cell, append=-1).astype(bool) * 1
        breaks += np.diff(self.line, append=-1).astype(bool)
        return "".join(text + " \t\n"[kind] for text, kind in zip(self.texts, breaks, strict=True))

    @cached_property
    def offsets(self) -> list[int]:
        """Where each word starts in `text`."""
        return np.cumsum([0, *(len(text) + 1 for text in self.texts)]).tolist()

    def words_at(self, start: int, end: int) -> range:
        """The words that a stretch of `text` touches."""
        return range(bisect(self.offsets, start + 1) - 1, bisect(self.offsets, end - 1))


def runs(groups: Indices) -> list[range]:
    """The stretches of equal neighbouring numbers.

    >>> runs(np.array([4, 4, 7]))
    [range(0, 2), range(2, 3)]
    """
    edges = [0, *(np.flatnonzero(np.diff(groups)) + 1).tolist(), len(groups)]
    return [range(start, stop) for start, stop in pairwise(edges) if start < stop]


def _upright(page: Page) -> Floats:
    """Boxes with the page's angle undone, in units that are the same across and down."""
    boxes = page.boxes.astype(float) * np.tile((page.width, page.height), 2)
    cos, sin = np.cos(np.radians(page.angle)), np.sin(np.radians(page.angle))
    turn = np.array([[cos, -sin], [sin, cos]])
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2 @ turn
    # A stored box encloses the turned word, so it is larger than the word itself.
    sizes = (boxes[:, 2:] - boxes[:, :2]) @ np.linalg.pinv(abs(turn))
    sizes = sizes.clip(1e-4 * min(page.width, page.height))
    return np.hstack([centres - sizes / 2, centres + sizes / 2])


def _cells(boxes: Floats) -> list[list[int]]:
    """Chain each word to its close neighbour on the right. Boxes come sorted by left edge."""
    if not len(boxes):
        return []
    left, top, right, bottom = boxes.T
    middle, height = (top + bottom) / 2, bottom - top
    count = min(_NEIGHBOURS, len(boxes))
    distance, nearest = KDTree(np.c_[left, middle]).query(np.c_[right, middle], count)
    word, other = np.repeat(np.arange(len(boxes)), count), np.ravel(nearest)
    gap = left[other] - right[word]
    size = np.maximum(height[word], height[other])
    level = abs(middle[other] - middle[word]) < size / 2
    fits = np.flatnonzero((other > word) & level & (gap < CELL_GAP * size) & (gap > -size))
    fits = fits[np.argsort(np.ravel(distance)[fits], kind="stable")]

    following: dict[int, int] = {}
    followers: set[int] = set()
    for first, second in zip(word[fits].tolist(), other[fits].tolist(), strict=True):
        if first not in following and second not in followers:
            following[first] = second
            followers.add(second)
    cells = [[word] for word in range(len(boxes)) if word not in followers]
    for cell in cells:
        while cell[-1] in following:
            cell.append(following[cell[-1]])
    return cells


def _lines(boxes: Floats, cells: list[list[int]]) -> list[list[list[int]]]:
    """Sweep down the page, gathering the cells that stand side by side."""
    left, top, right, bottom = boxes.T
    words, sizes = np.array(list(chain(*cells)), int), np.array(list(map(len, cells)), int)
    owner = np.repeat(np.arange(len(cells)), sizes)
    middles = (np.bincount(owner, (top + bottom)[words]) / (2 * sizes)).tolist()
    heights = (np.bincount(owner, (bottom - top)[words]) / sizes).tolist()
    left, right = left.tolist(), right.tolist()

    lines: list[list[list[int]]] = []
    level = reach = -np.inf
    for middle, size, cell in sorted(zip(middles, heights, cells, strict=True), key=itemgetter(0)):
        if middle - level < 0.3 * (reach + size):
            line = lines[-1]
            place = bisect(line, cell[0], key=itemgetter(0))
            trio = [*line[max(place - 1, 0) : place], cell, *line[place : place + 1]]
            if all(right[a[-1]] - left[b[0]] < size for a, b in pairwise(trio)):
                line.insert(place, cell)
                continue
        lines.append([cell])
        level, reach = middle, size
    return lines
