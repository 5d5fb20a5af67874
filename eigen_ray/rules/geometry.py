"""Where words stand relative to others, in time proportional to the page."""

import numpy as np

from eigen_ray.document import Mask
from eigen_ray.layout import Layout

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


def between(starts: Mask, ends: Mask) -> Mask:
    """Words whose nearest mark before them is a start, and that some end follows."""
    position = np.arange(len(starts))
    last_start = np.maximum.accumulate(np.where(starts, position, -1))
    last_end = np.maximum.accumulate(np.where(ends & ~starts, position, -1))
    return (last_start > last_end) & ~starts & (position < last_end.max(initial=-1))
