"""Label sheets: CSV or XLSX with a row a document."""

import csv
import io
import logging
import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import Any
from zipfile import BadZipFile

from eigen_ray.errors import EigenRayError
from eigen_ray.labels.label import Label
from eigen_ray.labels.typed_values import Exact
from eigen_ray.schema import Schema
from eigen_ray.storage import Location, PathLike, read_text

log = logging.getLogger(__name__)

Rows = list[list[str]]

_ID_HEADINGS = ("id", "fileid", "docid", "documentid", "file", "filename", "document", "source")
_ABSENT = {"-", "–", "—", "none", "null", "n/a"}
_HEADER_ROWS = 30


def sheet_labels(path: PathLike, schema: Schema) -> Iterator[Label]:
    """An empty cell means that nobody looked; a dash, that the document has no such value."""
    location = Location.of(path)
    is_book = location.name.lower().endswith((".xlsx", ".xlsm"))
    tables = _worksheets(location) if is_book else _delimited(read_text(path), location)
    fields = {_key(name): name for name in schema.fields}
    # The header is the row that names the most fields, under any delimiter or on any sheet.
    candidates = [
        (len(fields.keys() & set(map(_key, row))), rows, number)
        for rows in tables
        for number, row in enumerate(rows[:_HEADER_ROWS])
        if sum(map(bool, row)) > 1
    ]
    named, rows, start = max(candidates, key=lambda candidate: candidate[0], default=(0, [], 0))
    if not named:
        raise EigenRayError(
            f"{location} has no header row. Head one column `id`, and the others with field "
            f"names: {', '.join(schema.fields)}."
        )
    header = rows[start]
    id_column, columns = _columns(header, fields, f"{location}, row {start + 1}")

    for number, row in enumerate(rows[start + 1 :], start + 2):
        place = f"{location}, row {number}"
        if any(row[len(header) :]) and not is_book:
            raise EigenRayError(
                f"{place} has more cells than the header. Put quotes around values with commas."
            )
        row = [*row, *[""] * len(header)]
        cells = {name: row[column] for name, column in columns.items() if row[column]}
        if not cells or row[: len(header)] == header:
            continue
        if not row[id_column]:
            raise EigenRayError(f"{place} names no document. Fill in {header[id_column]!r}.")
        values = {name: _values(cell, schema.fields[name].many) for name, cell in cells.items()}
        yield Label(str(row[id_column]), values, place=place)


def _columns(header: list[str], fields: dict[str, str], place: str) -> tuple[int, dict[str, int]]:
    """The column that names the document, and the column of each field."""
    keys = [_key(heading) for heading in header]
    ids = [keys.index(key) for key in _ID_HEADINGS if key in keys and key not in fields]
    ids += [column for column, key in enumerate(keys) if key and key not in fields]
    if not ids:
        raise EigenRayError(f"{place}: no column names the documents. Add one headed `file`.")
    for key, name in fields.items():
        if keys.count(key) > 1:
            raise EigenRayError(f"{place}: two columns are headed {name!r}. Remove one.")
    if absent := [name for key, name in fields.items() if key not in keys]:
        log.warning("%s has no column for %s, so it labels none.", place, ", ".join(absent))
    return ids[0], {name: keys.index(key) for key, name in fields.items() if key in keys}


def _key(heading: str) -> str:
    return re.sub(r"[\s_:*-]", "", heading.casefold())


def _values(cell: str, many: bool) -> list[str]:
    if cell.casefold() in _ABSENT:
        return []
    if many and "\n" in cell:
        return [line.strip() for line in cell.splitlines() if line.strip()]
    return [cell]


def _delimited(text: str, location: Location) -> list[Rows]:
    """The rows under each delimiter that spreadsheets use and that parses."""
    tables, problem = [], ""
    for delimiter in ",;\t|":
        lines = io.StringIO(text, newline=None)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            tables.append([[_unguarded(cell.strip()) for cell in row] for row in reader])
        except csv.Error as error:
            if delimiter in text[:1000]:
                problem = (
                    problem or f"{location}, line {reader.line_num}: {error}. Check its quotes."
                )
    if problem and not any(len(row) > 1 for rows in tables for row in rows[:1]):
        raise EigenRayError(problem)
    return tables


def _unguarded(cell: str) -> str:
    """Undo what keeps a spreadsheet from reading text as a formula or a number."""
    return re.sub(r"""^'(?=[=+\-@])|^="(.*)"$""", r"\1", cell)


def _worksheets(location: Location) -> list[Rows]:
    from openpyxl import load_workbook

    try:
        book = load_workbook(io.BytesIO(location.read()), data_only=True)
    except (BadZipFile, KeyError, OSError):
        raise EigenRayError(
            f"{location} is not an XLSX workbook, or has a password. Save it again, or as CSV."
        ) from None
    return [[list(map(_text, row)) for row in sheet.iter_rows()] for sheet in book.worksheets]


def _text(cell: Any) -> str:
    held = cell.value
    if isinstance(held, date):
        return Exact(held.strftime("%Y-%m-%d"))
    if isinstance(held, int | float):
        # A spreadsheet shows 15 digits, and a format such as 00000 shows leading zeros.
        digits = format(Decimal(f"{held:.15g}"), "f")
        padded = re.fullmatch("0+", cell.number_format)
        return Exact(digits.zfill(len(padded[0])) if padded else digits)
    return "" if held is None else str(held).strip()
