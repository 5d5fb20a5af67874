"""The words that stand around each word of a page. -1 stands for nobody."""

import numpy as np

from eigen_ray.document import Indices
from eigen_ray.layout import Layout, runs
from eigen_ray.models.surroundings import token_of

_CAPTION = 4  # Words.
_LINES_AWAY = (3, 2, 1)


def words_around(layout: Layout) -> dict[str, Indices]:
    """Arrays with a row for each word, by where the others stand."""
    line, cell = layout.line, layout.cell
    edges = np.searchsorted(line, np.arange(-1, layout.line_count + 2))
    cell_end = np.searchsorted(cell, cell, "right") - 1

    def opening(shift: int) -> Indices:
        found = edges[line + 1 + shift, None] + np.arange(_CAPTION)
        return np.where(found < edges[line + 2 + shift, None], found, -1)

    def phrase(words: Indices, reach: int) -> Indices:
        """Backwards through each word's cell, from `reach` words after it."""
        ends = np.where(words < 0, -1, np.minimum(cell_end[words], words + reach))
        found = ends[:, None] - np.arange(_CAPTION)
        return np.where((found >= 0) & (cell[found.clip(0)] == cell[ends, None]), found, -1)

    worded = np.array([len(text) > 1 and token_of(text) > 0 for text in layout.texts], bool)
    previous = np.r_[-1, np.maximum.accumulate(np.where(worded, np.arange(len(line)), -1))][:-1]
    above = _facing(layout, -1)
    return {
        "left": phrase(np.where(line[previous] == line, previous, -1), 0),
        "over": above,
        "above": phrase(above, 2),
        "below": _facing(layout, 1),
        "heading": phrase(layout.heading, 1)[:, :3],
        "line": opening(0),
        "line before": opening(-1),
        "line after": opening(1),
    }


def _facing(layout: Layout, direction: int) -> Indices:
    """The word that each most overlaps sideways, on the nearest line that has one."""
    left, _, right, _ = layout.boxes.T
    facing = np.full(len(layout), -1)
    lines = [slice(line.start, line.stop) for line in runs(layout.line)]
    for number, own in enumerate(lines):
        numbers = (number + direction * away for away in _LINES_AWAY)
        for other in (lines[at] for at in numbers if 0 <= at < len(lines)):
            inner = np.minimum(right[own, None], right[other])
            overlap = inner - np.maximum(left[own, None], left[other])
            nearest = other.start + overlap.argmax(axis=1)
            facing[own] = np.where(overlap.max(axis=1) > 0, nearest, facing[own])
    return facing
