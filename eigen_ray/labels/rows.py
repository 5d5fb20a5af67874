"""Finding a labelled table's rows: the places where each row's values stand together."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import median

import numpy as np
from scipy.optimize import linear_sum_assignment

from eigen_ray.values import Place, TypedDocument

Row = dict[str, list[Place]]
"""For each cell that has a value, every place that prints it."""

_REACH = 2  # Lines between a row's main line and its other cells.
_NEVER = 1e6


def place_rows(rows: Sequence[Row], document: TypedDocument) -> list[dict[str, Place]]:
    """One place for each cell that is found near the rest of its row. No place serves twice."""
    lines = _main_lines(rows, document)
    near = [
        {c: [p for p in row[c] if _distance(p, line, document) <= _REACH] for c in row}
        if line
        else {}
        for row, line in zip(rows, lines, strict=True)
    ]
    # Cells that can only be in one place show where the columns are.
    centres: dict[str, list[float]] = defaultdict(list)
    for row in near:
        for column, places in row.items():
            centres[column] += [_centre(places[0], document)] if len(places) == 1 else []
    order = list(dict.fromkeys(column for row in rows for column in row))

    def cost(column: str, place: Place, line: tuple[int, int]) -> float:
        guess = (order.index(column) + 1) / len(order)
        aside = _centre(place, document) - median(centres[column] or [guess])
        return _distance(place, line, document) + aside**2 - 0.01 * len(place.words)

    cells = [(number, column) for number, row in enumerate(near) for column in row]
    # A number and the longer one that ends with it, such as 500 and 2 500, are one spot.
    spots: dict[tuple[int, int, int], int] = {}
    offers: dict[tuple[int, int], tuple[float, Place]] = {}
    for cell, (number, column) in enumerate(cells):
        for place in near[number][column]:
            spot = spots.setdefault(_spot(place), len(spots))
            offer = cost(column, place, lines[number] or (0, 0)), place
            offers[cell, spot] = min(offer, offers.get((cell, spot), offer))
    costs = np.full((len(cells), len(spots)), _NEVER)
    for pair, (price, _) in offers.items():
        costs[pair] = price
    placed: list[dict[str, Place]] = [{} for _ in rows]
    for pair in zip(*linear_sum_assignment(costs), strict=True):
        if pair in offers:
            number, column = cells[pair[0]]
            placed[number][column] = offers[pair][1]
    return placed


def _main_lines(rows: Sequence[Row], document: TypedDocument) -> list[tuple[int, int] | None]:
    """For each row, a page and line of its own with as many of its cells as possible nearby."""
    lines = sorted({_line(p, document) for row in rows for places in row.values() for p in places})
    index = {line: number for number, line in enumerate(lines)}
    support = np.zeros((len(rows), len(lines)))
    for number, row in enumerate(rows):
        for line in {_line(place, document) for places in row.values() for place in places}:
            gaps = [
                min((_distance(p, line, document) for p in ps), default=9) for ps in row.values()
            ]
            # Rows that are alike take their lines in order, from the top.
            drift = index[line] / len(lines) * (1 - number / len(rows))
            support[number, index[line]] = sum(0.7**g for g in gaps if g <= _REACH) - 0.01 * drift
    chosen = dict(zip(*linear_sum_assignment(support, maximize=True), strict=True))
    return [
        lines[chosen[number]] if number in chosen and support[number, chosen[number]] > 0 else None
        for number in range(len(rows))
    ]


def _spot(place: Place) -> tuple[int, int, int]:
    return place.page, place.words[-1], place.start * (len(place.words) == 1)


def _line(place: Place, document: TypedDocument) -> tuple[int, int]:
    return place.page, document.lines_of(place).start


def _distance(place: Place, line: tuple[int, int], document: TypedDocument) -> float:
    own = document.lines_of(place)
    return max(own[0] - line[1], line[1] - own[-1], 0) if place.page == line[0] else np.inf


def _centre(place: Place, document: TypedDocument) -> float:
    left, _, right, _ = document.box_of(place)
    return (left + right) / 2
