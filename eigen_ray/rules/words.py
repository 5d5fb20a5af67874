"""Selections of a page's words."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from eigen_ray.document import Floats, Indices, Mask
from eigen_ray.layout import Layout


@dataclass(frozen=True, eq=False)
class Words:
    """Some of a page's words. Combine selections with `&`, `|`, `-` and `~`."""

    layout: Layout
    mask: Mask

    def __and__(self, other: "Words") -> "Words":
        return Words(self.layout, self.mask & other.mask)

    def __or__(self, other: "Words") -> "Words":
        return Words(self.layout, self.mask | other.mask)

    def __sub__(self, other: "Words") -> "Words":
        return Words(self.layout, self.mask & ~other.mask)

    def __invert__(self) -> "Words":
        return Words(self.layout, ~self.mask)

    def __len__(self) -> int:
        return int(self.mask.sum())

    def __repr__(self) -> str:
        return f"Words({self.texts})"

    @property
    def texts(self) -> list[str]:
        return [self.layout.texts[word] for word in np.flatnonzero(self.mask)]

    def first(self) -> "Words":
        """The first unbroken run of selected words within a cell, in reading order."""
        return self._among(self._run, self._run[self.mask][:1])

    def last(self) -> "Words":
        return self._among(self._run, self._run[self.mask][-1:])

    def last_of_lines(self) -> "Words":
        """The last selected word of each line."""
        chosen = np.flatnonzero(self.mask)
        ends = chosen[np.diff(self.layout.line[chosen], append=-1) != 0]
        return self._among(np.arange(len(self.mask)), ends)

    def lines(self) -> "Words":
        """Widen the selection to the whole of every line that it touches."""
        return self._among(self.layout.line, self.layout.line[self.mask])

    def cells(self) -> "Words":
        """Widen the selection up to the nearest wide gap on either side."""
        return self._among(self.layout.cell, self.layout.cell[self.mask])

    def scored(self, scores: ArrayLike) -> "Scores":
        """Vote with a strength from 0 to 1: one number, or one for each word of the page."""
        return Scores(np.where(self.mask, np.asarray(scores, float), 0.0))

    @property
    def _run(self) -> Indices:
        return np.cumsum(np.diff(self.mask, prepend=False) | self.layout.starts_cell)

    def _among(self, groups: Indices, chosen: Indices) -> "Words":
        return Words(self.layout, np.bincount(chosen, minlength=len(groups) + 1)[groups] > 0)


@dataclass(frozen=True, eq=False)
class Scores:
    """A strength for each word of a page; 0 abstains."""

    values: Floats
