"""How a value stands to the others of its type in the document."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from eigen_ray.models.clues.codes import Fact, bucket
from eigen_ray.schema import Kind
from eigen_ray.values import Mention

_MOST_SUMMED = 150


def relations(mentions: Sequence[Mention], values: Sequence[Any], kind: Kind) -> Iterator[Fact]:
    """`values` are the mentions' own, made comparable."""
    times, seen = Counter(values), Counter[Any]()
    occurrence = []
    for value in values:
        seen[value] += 1
        occurrence.append(1 + (seen[value] == 1) + 2 * (seen[value] == times[value]))
    yield "repeats", bucket([times[value] for value in values])
    yield "occurrence", occurrence
    if kind not in ("date", "amount", "number", "integer"):
        return
    # Whole numbers are mostly codes and counts, which would outrank any price.
    peers = [v for v, mention in zip(values, mentions, strict=True) if not mention.text.isdecimal()]
    ranked = sorted(set(peers or values))
    rank = np.array([bisect_left(ranked, value) for value in values])
    yield "from the least", bucket(rank + 1)
    yield "from the most", bucket(len(ranked) - rank) + 1
    if kind != "date":
        terms: set[Decimal] = {value for value in ranked[-_MOST_SUMMED:] if value > 0}
        is_sum = {value for value in terms if any(value - part in terms for part in terms)}
        is_part = {value for value in terms if any(value + part in terms for part in terms)}
        yield (
            "arithmetic",
            [1 + (v in terms) + 2 * (v in is_sum) + 4 * (v in is_part) for v in values],
        )
