"""The value that a caption introduces."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from eigen_ray.document import Mask
from eigen_ray.layout import Layout, runs
from eigen_ray.schema import Kind
from eigen_ray.values import Place, TypedDocument

_LINES_DOWN = 3


def after(
    document: TypedDocument, page: int, captions: Mask, kind: Kind
) -> Iterator[Sequence[int]]:
    layout, starting = document.layouts[page], _by_first_word(document, page, kind)
    for caption in _runs_of(layout, captions):
        last = caption[-1]
        if glued := [place for place in starting[last] if place.start]:
            yield glued[0].words
            continue
        for word in range(last + 1, np.searchsorted(layout.line, layout.line[last], "right")):
            text = layout.texts[word]
            if kind in ("text", "address") and any(map(str.isalnum, text)):
                yield range(word, _cell_of(layout, word).stop)
                break
            if starting[word]:
                yield starting[word][0].words
                break
            if layout.cell[word] != layout.cell[last] and sum(map(str.isalpha, text)) > 3:
                break


def under(
    document: TypedDocument, page: int, captions: Mask, kind: Kind
) -> Iterator[Sequence[int]]:
    layout, starting = document.layouts[page], _by_first_word(document, page, kind)
    left, _, right, _ = layout.boxes.T
    for caption in _runs_of(layout, captions):
        line, own = layout.line[caption[0]], _cell_of(layout, caption[0])
        words = np.arange(*np.searchsorted(layout.line, [line + 1, line + 1 + _LINES_DOWN]))
        words = words[(left[words] < right[own[-1]]) & (right[words] > left[own[0]])]
        if not len(words):
            continue
        words = words[layout.line[words] == layout.line[words[0]]]
        overlap = np.minimum(right[words], right[caption[-1]]) - np.maximum(
            left[words], left[caption[0]]
        )
        nearest = int(words[overlap.argmax()])
        cell = _cell_of(layout, nearest)
        if kind in ("text", "address"):
            yield cell
        elif places := [place.words for word in cell for place in starting[word]]:
            yield min(places, key=lambda held: (min(abs(w - nearest) for w in held), -len(held)))


def _by_first_word(document: TypedDocument, page: int, kind: Kind) -> dict[int, list[Place]]:
    """The places of a type's mentions, the longest first."""
    starting = defaultdict(list)
    mentions = document.mentions_on(page, kind) if kind not in ("text", "address") else []
    for mention in sorted(mentions, key=lambda mention: -len(mention.place.words)):
        starting[mention.place.words[0]].append(mention.place)
    return starting


def _runs_of(layout: Layout, chosen: Mask) -> list[range]:
    groups = np.cumsum(np.diff(chosen, prepend=False) | layout.starts_cell, dtype=int)
    return [run for run in runs(groups) if chosen[run.start]]


def _cell_of(layout: Layout, word: int) -> range:
    return range(*np.searchsorted(layout.cell, [layout.cell[word], layout.cell[word] + 1]))
