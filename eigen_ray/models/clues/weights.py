"""A weight for each clue."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from eigen_ray.document import Floats, Indices
from eigen_ray.models.clues.codes import Clues


@dataclass(frozen=True)
class Weights:
    """`codes` is sorted, and `values` has a row for each. An unknown clue weighs nothing."""

    codes: Indices
    values: Floats

    def __call__(self, clues: Clues) -> Floats:
        return incidence(clues, self.codes) @ self.values


def incidence(clues: Clues, codes: Indices) -> csr_matrix:
    """(things, codes): 1 where a thing has the clue."""
    rank = np.searchsorted(codes, clues)
    known = (np.append(codes, 0)[rank] == clues) & (clues > 0)
    rows = np.r_[0, np.cumsum(known.sum(axis=1))]
    return csr_matrix((np.ones(rows[-1], np.float32), rank[known], rows), (len(clues), len(codes)))
