"""A table's rows, with checks choosing among each row's cells and among sets of rows."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from eigen_ray.extraction.choices import Rivals, failures
from eigen_ray.extraction.consistency import Choice, Judge, reconcile
from eigen_ray.extraction.options import Option, Options
from eigen_ray.extraction.rows import Row, gather_rows
from eigen_ray.record import Value
from eigen_ray.rules.ruleset import RuleSet
from eigen_ray.values import TypedDocument

_PLAUSIBLE = 0.02  # Enough for a cell whose row is there anyway.
_DOUBTFUL_ROWS = 4


class Table:
    """`choices` offers the rows as found, and then without each of the least likely."""

    def __init__(
        self,
        document: TypedDocument,
        name: str,
        options: Options,
        likely: Options,
        rules: RuleSet,
        judge: Judge,
    ) -> None:
        self._document, self._name, self._columns = document, name, rules.schema.tables[name]
        self._on_line: dict[tuple[str, int, int], list[Option]] = defaultdict(list)
        for column in self._columns:
            for option in options[f"{name}.{column}"]:
                place = option.mention.place
                self._on_line[column, place.page, document.lines_of(place)[0]].append(option)
        cells = {column: likely[f"{name}.{column}"] for column in self._columns}
        self._taken = {word for held in likely.values() for o in held for word in _words(o)}
        rows = list(map(self._filled, gather_rows(document, cells, self._columns)))
        # One cell alone is more often a total or a stray number than a row.
        rows = [row for row in rows if len(row.cells) >= min(2, len(self._columns))]

        checks = [check for check in rules.checks if check.table == name]
        self._rows, seen = [], []
        for row in rows:
            rivals = {column: self._rivals(row, column) for column in self._columns}
            picked, failed = reconcile({c: r.choices for c, r in rivals.items()}, checks, judge)
            seen.append({c: r.choices[picked.get(c, 0)].value for c, r in rivals.items()})
            self._rows.append(
                {c: r.chosen(picked.get(c, 0), failures(failed, c)) for c, r in rivals.items()}
            )
        ranked = sorted(range(len(rows)), key=lambda number: rows[number].confidence)
        self._doubtful = [n for n in ranked[:_DOUBTFUL_ROWS] if rows[n].confidence < 0.5]
        self.choices = [Choice(seen)] + [
            Choice(seen[:n] + seen[n + 1 :], -math.log(1 - rows[n].confidence))
            for n in self._doubtful
        ]

    def chosen(self, pick: int, review: Sequence[str]) -> list[dict[str, Value | None]]:
        dropped = self._doubtful[pick - 1] if pick else None
        return [
            {c: cell and replace(cell, review=[*cell.review, *review]) for c, cell in row.items()}
            for number, row in enumerate(self._rows)
            if number != dropped
        ]

    def _filled(self, row: Row) -> Row:
        for column in (column for column in self._columns if column not in row.cells):
            free = (o for o in self._beside(row, column) if not self._taken & _words(o))
            if (option := next(free, None)) and option.confidence >= _PLAUSIBLE:
                row.cells[column] = option
                self._taken |= _words(option)
        return row

    def _rivals(self, row: Row, column: str) -> Rivals:
        options = [row.cells[column], *self._beside(row, column)] if column in row.cells else []
        return Rivals(self._document, options, self._columns[column].type)

    def _beside(self, row: Row, column: str) -> list[Option]:
        lines = range(row.first, row.last + 1)
        options = (option for line in lines for option in self._on_line[column, row.page, line])
        return sorted(options, key=lambda option: -option.confidence)


def _words(option: Option) -> set[tuple[int, int]]:
    return {(option.mention.place.page, word) for word in option.mention.place.words}
