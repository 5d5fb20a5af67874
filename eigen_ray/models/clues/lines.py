"""The part that each word plays in its line, which shows a table's columns on any layout."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations

import numpy as np

from eigen_ray.document import Indices
from eigen_ray.layout import runs
from eigen_ray.models.clues.codes import Fact, bucket
from eigen_ray.values import Mention, TypedDocument

_MOST_NUMBERS = 10  # On a line that is searched for a product.
_NO_PRODUCT, _OTHER, _COUNT, _PRICE, _PRODUCT = range(1, 6)


def line_facts(document: TypedDocument, page: int) -> Iterator[Fact]:
    layout = document.layouts[page]
    letters = np.array([sum(map(str.isalpha, text)) for text in layout.texts], int)
    letters = np.bincount(layout.cell, letters)[layout.cell]
    role, rank, count, wordiest = np.zeros((4, len(layout)), int)
    on_line: list[list[Mention]] = [[] for _ in range(layout.line_count)]
    for mention in document.mentions_on(page, "amount"):
        on_line[layout.line[mention.place.words[0]]].append(mention)
    for line, mentions in zip(runs(layout.line), on_line, strict=True):
        ends = sorted({mention.place.words[-1] for mention in mentions}, reverse=True)
        for mention in mentions:
            rank[list(mention.place.words)] = min(ends.index(mention.place.words[-1]), 5) + 1
        count[line] = min(len(ends), 5)
        wordiest[line] = letters[line] == max(letters[line].max(), 1)
        role[line] = _NO_PRODUCT
        if len(mentions) <= _MOST_NUMBERS and (terms := _product(document, mentions)):
            role[line] = _OTHER
            for part, mention in zip((_COUNT, _PRICE, _PRODUCT), terms, strict=True):
                role[list(mention.place.words)] = part

    def of_line(values: Indices, shift: int) -> Indices:
        by_line = np.zeros(layout.line_count + 1, int)
        np.maximum.at(by_line, layout.line, values)
        return by_line[layout.line + shift]

    kind = np.where(rank > 0, 2, wordiest)
    yield "role", 4 * role + kind
    yield "numbers", 4 * count + kind + 1
    yield "number from the right", rank
    yield "numbers before", 4 * of_line(count, -1) + kind + 1
    yield "role before", 16 * of_line(role, -1) + 4 * (count > 0) + kind + 1
    below = np.where(layout.heading < 0, 0, layout.line - layout.line[layout.heading])
    yield "under a heading", bucket(below.clip(0, 4)) + 1


def _product(document: TypedDocument, mentions: list[Mention]) -> tuple[Mention, ...] | None:
    """A count, a price and their product, the longest such numbers first."""
    valued = [(m, Decimal(document.settle(m)[0].value)) for m in mentions]
    found = [
        # The count comes first, unless only the other factor is whole.
        (b[0], a[0], c[0]) if a[1] != int(a[1]) and b[1] == int(b[1]) else (a[0], b[0], c[0])
        for a, b, c in combinations(valued, 3)
        if a[0].place.words[-1] < b[0].place.words[0]
        and b[0].place.words[-1] < c[0].place.words[0]
        and c[1]
        and abs(a[1] * b[1] - c[1]) <= Decimal("0.011")
    ]
    return max(found, key=lambda terms: sum(len(m.text) for m in terms), default=None)
