"""Records and documents as rows of cells, for CSV and XLSX."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import chain, count, islice
from pathlib import Path

from eigen_ray.document import Document
from eigen_ray.record import Record, Value
from eigen_ray.schema import Field, Schema
from eigen_ray.values import NUMERIC_KINDS

Cell = str | int | float | Decimal | date | None

_RECORD_COLUMNS = ("id", "source", "status", "error", "review")
_DETAILS = {"amount": ("currency",), "measurement": ("comparator", "unit", "flag")}
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_SHEET_ROWS = 1_048_575
_EXCEL_DIGITS = 15


@dataclass(frozen=True)
class Sheet:
    name: str
    header: list[str]
    rows: Iterable[list[Cell]]


def field_sheet(records: Iterable[Record], schema: Schema) -> Sheet:
    """A row a document. The values of a field with many share a cell, one a line."""

    def row(record: Record) -> list[Cell]:
        values = {name: record.values(name) for name in schema.fields}
        facts = record.id, record.source, record.status, record.error
        return [*facts, _review(values), *_cells(values, schema.fields)]

    return Sheet("records", _header(_RECORD_COLUMNS, schema.fields), map(row, records))


def table_sheet(records: Iterable[Record], name: str, columns: dict[str, Field]) -> Sheet:
    def rows() -> Iterator[list[Cell]]:
        for record in records:
            for number, cells in enumerate(record.tables[name], 1):
                values = {column: [cell] if cell else [] for column, cell in cells.items()}
                yield [record.id, number, _review(values), *_cells(values, columns)]

    return Sheet(name, _header(("id", "row", "review"), columns), rows())


def word_sheet(documents: Iterable[Document]) -> Sheet:
    def rows() -> Iterator[list[Cell]]:
        for document in documents:
            if not any(document.pages):
                yield [document.id, document.error]
            for number, page in enumerate(document.pages, 1):
                boxes = page.boxes.astype(float).round(4).tolist()
                for word, (text, box) in enumerate(zip(page.texts, boxes, strict=True)):
                    yield [document.id, None, number, word, text, *box]

    header = ["id", "error", "page", "word", "text", "left", "top", "right", "bottom"]
    return Sheet("words", header, rows())


def _header(fixed: tuple[str, ...], fields: dict[str, Field]) -> list[str]:
    header = list(fixed)
    for name, spec in fields.items():
        header.append(f"fields.{name}" if name in fixed else name)
        header += [f"{name}.{detail}" for detail in _DETAILS.get(spec.type, ())]
    return header


def _review(values: dict[str, list[Value]]) -> str:
    reasons = (f"{name}: {why}" for name, held in values.items() for v in held for why in v.review)
    return "; ".join(dict.fromkeys(reasons))


def _cells(values: dict[str, list[Value]], fields: dict[str, Field]) -> Iterator[Cell]:
    for name, spec in fields.items():
        held = values[name]
        text = "\n".join(value.value for value in held)
        if len(held) != 1 or "low" in held[0].details:
            yield text
        elif spec.type == "date":
            yield date.fromisoformat(text)
        else:
            yield Decimal(text) if spec.type in NUMERIC_KINDS else text
        for detail in _DETAILS.get(spec.type, ()):
            yield "\n".join(value.details.get(detail, "") for value in held).rstrip()


def write_csv(sheet: Sheet, path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def inert(cell: Cell) -> Cell:
        if isinstance(cell, Decimal):
            return format(cell, "f")
        return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell

    # Excel takes a file without a byte-order mark for a legacy code page.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(chain([sheet.header], (map(inert, row) for row in sheet.rows)))


def write_xlsx(sheets: Iterable[Sheet], path: Path) -> None:
    """Cells have types here, so text needs no guard. A full sheet goes on in another."""
    from xlsxwriter import Workbook

    options = {"constant_memory": True, "default_date_format": "yyyy-mm-dd", "use_zip64": True}
    with Workbook(path, options) as book:
        bold = book.add_format({"bold": True})
        for sheet in sheets:
            rows = iter(sheet.rows)
            while True:
                taken = {other.name.lower() for other in book.worksheets()}
                names = (f"{sheet.name[:27]} {n}" if n > 1 else sheet.name[:31] for n in count(1))
                page = book.add_worksheet(next(n for n in names if n.lower() not in taken))
                page.freeze_panes(1, 0)
                page.set_column(0, len(sheet.header) - 1, 18)
                page.write_row(0, 0, sheet.header, bold)
                number = 0
                for number, row in enumerate(islice(rows, _SHEET_ROWS), 1):
                    for column, cell in enumerate(row):
                        if (
                            isinstance(cell, Decimal)
                            and len(cell.as_tuple().digits) > _EXCEL_DIGITS
                        ):
                            page.write_string(number, column, format(cell, "f"))
                        elif isinstance(cell, str) and cell:
                            page.write_string(number, column, cell)
                        else:
                            page.write(number, column, cell)
                if number < _SHEET_ROWS:
                    break
