"""Facts as checksums, so that a model holds no document's words."""

import re
import zlib
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from eigen_ray.document import Floats, Indices
from eigen_ray.models.surroundings import token_of
from eigen_ray.values import plain

Clues = Indices
"""(things, slots) of uint32 checksums. 0 is an empty slot."""


class Family(IntEnum):
    """Kept in a checksum's last two bits."""

    WORDING = 0
    POSITION = 1
    RELATION = 2
    VOTE = 3


Fact = tuple[str, ArrayLike]
"""What is told, and one or more positive numbers that tell it of each thing; 0 tells nothing."""


def encode(family: Family, facts: Iterable[Fact]) -> Clues:
    """Each fact counts once for a thing, however often it holds."""
    columns = []
    for name, told in facts:
        numbers = np.sort(np.column_stack([told]).astype(np.uint64), axis=1)
        numbers[:, 1:][numbers[:, 1:] == numbers[:, :-1]] = 0
        mixed = (numbers + (zlib.crc32(name.encode()) << 32)) * np.uint64(0x9E3779B97F4A7C15) >> 34
        columns.append(np.where(numbers > 0, mixed * 4 + int(family), 0).astype(np.uint32))
    return np.hstack(columns)


def bucket(counts: ArrayLike) -> Indices:
    """Small counts stay apart, and large ones run together."""
    return np.digitize(np.asarray(counts, int), [1, 2, 3, 4, 6, 9, 14, 21, 32, 48, 72])


def steps(fractions: Floats, count: int) -> Indices:
    return (fractions * count).astype(int).clip(0, count - 1) + 1


@lru_cache(maxsize=2**16)
def stem_of(text: str) -> int:
    """Survives endings, and OCR's slips late in a word."""
    return token_of("".join(islice(filter(str.isalpha, plain(text)), 4)))


@lru_cache(maxsize=2**16)
def pattern_of(text: str) -> int:
    """Of a word's kinds of character in turn.

    >>> pattern_of("Inv-0042") == pattern_of("Order-7") != pattern_of("INV-0042")
    True
    """
    kinds = (
        "9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in text
    )
    return zlib.crc32(re.sub(r"(.)\1+", r"\1", "".join(kinds))[:12].encode(errors="replace"))
