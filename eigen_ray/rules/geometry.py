"""Where words stand relative to others, in time proportional to the page."""

from itertools import pairwise

import numpy as np

from eigen_ray.document import Floats, Indices, Mask
from eigen_ray.layout import Layout, runs

_COLUMNS = 500


def after_on_line(layout: Layout, anchors: Mask) -> Mask:
    first = np.full(layout.line_count, len(layout))
    np.minimum.at(first, layout.line[anchors], np.flatnonzero(anchors))
    return np.arange(len(layout)) > first[layout.line]


def before_on_line(layout: Layout, anchors: Mask) -> Mask:
    last = np.full(layout.line_count, -1)
    np.maximum.at(last, layout.line[anchors], np.flatnonzero(anchors))
    return np.arange(len(layout)) < last[layout.line]


def in_reach(layout: Layout, anchors: Mask, first: int, last: int, margin: float) -> Mask:
    """Words from `first` to `last` lines below an anchor that overlap it sideways.

    Negative counts go up the page. `margin` widens each anchor, in 0-1 of the printed width.
    Anchors are painted on a grid of lines by columns, whose summed-area table answers every word
    at once; comparing each word with each anchor would be quadratic.
    """
    left, _, right, _ = layout.boxes.T

    def columns(widen: float) -> tuple[np.ndarray, np.ndarray]:
        start = np.floor((left - widen) * _COLUMNS).astype(int).clip(0, _COLUMNS - 1)
        return start, np.ceil((right + widen) * _COLUMNS).astype(int).clip(start + 1, _COLUMNS)

    start, stop = columns(margin)
    edges = np.zeros((layout.line_count + 1, _COLUMNS + 2), np.int64)
    np.add.at(edges, (layout.line[anchors] + 1, start[anchors] + 1), 1)
    np.add.at(edges, (layout.line[anchors] + 1, stop[anchors] + 1), -1)
    area = edges.cumsum(axis=1).cumsum(axis=1).cumsum(axis=0)

    start, stop = columns(0)
    upper = (layout.line - last).clip(0, layout.line_count)
    lower = (layout.line - first + 1).clip(upper, layout.line_count)
    return area[lower, stop] - area[lower, start] - area[upper, stop] + area[upper, start] > 0


def in_column(layout: Layout, headings: Mask) -> Mask:
    """Words that belong under a heading rather than under its neighbours, down to the next one."""
    left, _, right, _ = layout.boxes.T
    cells = runs(layout.cell)
    firsts, lasts = (np.array([cell[end] for cell in cells], int) for end in (0, -1))
    inside = np.zeros(len(layout), bool)

    def overlap(first: Indices, last: Indices, starts: Indices, ends: Indices) -> Floats:
        inner = np.minimum(right[last, None], right[ends])
        return inner - np.maximum(left[first, None], left[starts])

    for line, following in pairwise([*np.unique(layout.line[headings]), layout.line_count]):
        # Headings that crowd into one cell are still columns of their own.
        row = np.flatnonzero(layout.line == line)
        groups = runs(np.cumsum(layout.starts_cell[row] | np.diff(headings[row], prepend=False)))
        starts, ends = (row[[group[end] for group in groups]] for end in (0, -1))
        below = np.flatnonzero((layout.line > line) & (layout.line < following))
        by_cell = overlap(firsts[layout.cell[below]], lasts[layout.cell[below]], starts, ends)
        # So are values that crowd into one, if the cell lies under several headings.
        shared = (by_cell > 0).sum(axis=1, keepdims=True) > 1
        nearest = np.where(shared, overlap(below, below, starts, ends), by_cell).argmax(axis=1)
        inside[below] = headings[starts][nearest]
    return inside


def between(starts: Mask, ends: Mask) -> Mask:
    """Words whose nearest mark before them is a start, and that some end follows."""
    position = np.arange(len(starts))
    last_start = np.maximum.accumulate(np.where(starts, position, -1))
    last_end = np.maximum.accumulate(np.where(ends & ~starts, position, -1))
    return (last_start > last_end) & ~starts & (position < last_end.max(initial=-1))
