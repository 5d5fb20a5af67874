"""The tagger's input, cut into overlapping windows so that no word is dropped."""

from dataclasses import dataclass

import numpy as np

from eigen_ray.document import Floats, Indices

NO_PIECE = -1


@dataclass(frozen=True)
class Encoded:
    """Words as `pieces` (words, most pieces), padded with NO_PIECE, and `boxes` (words, 4)."""

    pieces: Indices
    boxes: Floats

    def __getitem__(self, words: slice | np.ndarray) -> "Encoded":
        return Encoded(self.pieces[words], self.boxes[words])

    @property
    def lengths(self) -> Indices:
        return (self.pieces != NO_PIECE).sum(axis=1)


@dataclass(frozen=True)
class Window:
    """The words that the tagger reads together, and the part of them that it answers for."""

    words: slice
    owned: slice


def cut_windows(lengths: Indices, size: int) -> list[Window]:
    """Cover words of the given lengths with windows of at most `size` pieces.

    Neighbours overlap by about a quarter and split the overlap in the middle, so every word is
    owned once, with context on both sides.

    >>> [(w.words.start, w.words.stop, w.owned.stop) for w in cut_windows(np.ones(12, int), 8)]
    [(0, 8, 7), (6, 12, 12)]
    """
    edges = np.concatenate([[0], np.cumsum(lengths)])
    windows = []
    start = owned = 0
    while owned < len(lengths):
        stop = int(np.searchsorted(edges, edges[start] + size, "right")) - 1
        following = max(int(np.searchsorted(edges, edges[stop] - size // 4)), start + 1)
        handover = stop if stop == len(lengths) else (following + stop) // 2
        windows.append(Window(slice(start, stop), slice(owned, handover)))
        start, owned = following, handover
    return windows
