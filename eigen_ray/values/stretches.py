"""The stretches of a page that could be one piece of free text: cells, lines and blocks."""

from collections.abc import Iterator
from itertools import pairwise, product

from eigen_ray.layout import Layout, runs

Stretch = tuple[int, ...]
"""Positions in a page's reading order. A block's need not be consecutive."""

_LONGEST_CAPTION = 2  # Words that may stand before a value with nothing to set them off.
_MOST_CUTS = 6  # Of each end of a cell, so that a page of punctuation stays linear.
_TALLEST_BLOCK = 6
_WIDEST_LEADING = 1.2  # Between the lines of a block, in text heights.
_SEPARATORS = frozenset("-–—|/·•")


def stretches_of(layout: Layout) -> list[Stretch]:
    cells, lines = runs(layout.cell), runs(layout.line)
    worded = [any(map(str.isalpha, text)) for text in layout.texts]
    pairs = [(a, b) for a, b in pairwise(cells) if layout.line[a.start] == layout.line[b.start]]
    others = [
        *(tuple(part) for cell in cells for part in _parts(layout.texts, cell)),
        *((*first, *second) for first, second in pairs),
        *map(tuple, lines),
        *_blocks(layout, cells, worded),
    ]
    # Figures alone are text only as a whole cell; their parts would swamp a page of tables.
    kept = [*map(tuple, cells), *(words for words in others if any(map(worded.__getitem__, words)))]
    return sorted(set(kept))


def _parts(texts: list[str], cell: range) -> Iterator[range]:
    """A cell without the caption before its value, or the remark after it."""
    starts = {*cell[: _LONGEST_CAPTION + 1], *_after_captions(texts, cell)}
    stops = {cell.stop, cell.stop - 1}
    for word in cell:
        if texts[word] in _SEPARATORS:
            starts.add(word + 1)
        if texts[word] in _SEPARATORS or texts[word].startswith("("):
            stops.add(word)
        if texts[word].endswith(":"):
            stops |= {word - 1, word, word + 1}
    ends = product(sorted(starts)[:_MOST_CUTS], sorted(stops)[-_MOST_CUTS:])
    return (range(start, stop) for start, stop in ends if start < stop)


def _after_captions(texts: list[str], cell: range) -> list[int]:
    return [word + 1 for word in cell[:-1] if texts[word].endswith((":", "#"))][:_MOST_CUTS]


def _blocks(layout: Layout, cells: list[range], worded: list[bool]) -> Iterator[Stretch]:
    """Cells that stand one under another, with whatever is beside them or without it."""
    under = cells_under(layout, cells)
    for number, cell in enumerate(cells):
        if not any(worded[word] for word in cell):
            continue
        tail: Stretch = ()
        below = under[number]
        for _ in range(_TALLEST_BLOCK - 1):
            if below is None:
                break
            tail += tuple(cells[below])
            for start in (cell.start, *_after_captions(layout.texts, cell)[:1]):
                yield (*range(start, cell.stop), *tail)
            if layout.cell[tail[-1]] - number <= len(set(layout.line[list(tail)])) + 1:
                yield tuple(range(cell.start, tail[-1] + 1))  # A line broken by one wide space.
            below = under[below] if any(worded[word] for word in cells[below]) else None


def cells_under(layout: Layout, cells: list[range]) -> list[int | None]:
    """For each cell, the one that would carry on its text on the next line."""
    left, top, right, bottom = layout.boxes.T.tolist()
    line = layout.line.tolist()
    on_line: list[list[int]] = [[] for _ in range(layout.line_count + 2)]
    for number, cell in enumerate(cells):
        on_line[line[cell.start]].append(number)

    def follower(cell: range) -> int | None:
        first, last = cell[0], cell[-1]
        reach = bottom[first] + _WIDEST_LEADING * (bottom[first] - top[first])
        # A column alongside, set at other heights, puts lines of its own in between.
        for other in (*on_line[line[first] + 1], *on_line[line[first] + 2]):
            start, end = cells[other][0], cells[other][-1]
            if left[start] < right[last] and left[first] < right[end]:
                return other if top[start] < reach else None
        return None

    return list(map(follower, cells))
