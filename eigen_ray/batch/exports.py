"""Writing a store out as JSON Lines, CSV or XLSX, without destroying anyone else's file."""

import hashlib
import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from eigen_ray.batch.sheets import (
    Sheet,
    field_sheet,
    table_sheet,
    word_sheet,
    write_csv,
    write_xlsx,
)
from eigen_ray.batch.store import Manifest, Store
from eigen_ray.document import documents_from_arrow
from eigen_ray.errors import EigenRayError
from eigen_ray.reading.wordfile import format_words
from eigen_ray.record import Record, records_from_arrow
from eigen_ray.storage import Location

SUFFIXES = (".jsonl", ".csv", ".xlsx")


class Export:
    """The files that one output name stands for: a CSV has a further file for each table.

    A file is ours if the store remembers writing exactly those bytes.
    """

    def __init__(self, out: Location, store: Store, manifest: Manifest, ids: list[str]) -> None:
        self._store, self._schema, self._ids = store, manifest.type, ids
        self._receipts = store.location / "_written.json"
        name = PurePosixPath(out.name)
        self._writers: dict[Location, Callable[[Path], None]]
        if name.suffix.lower() == ".jsonl":
            self._writers = {out: self._write_lines}
        elif name.suffix.lower() == ".xlsx":
            self._writers = {out: partial(write_xlsx, self._sheets())}
        else:
            first, *tables = self._sheets()
            self._writers = {out: partial(write_csv, first)} | {
                out.parent / f"{name.stem}.{sheet.name}{name.suffix}": partial(write_csv, sheet)
                for sheet in tables
            }

    def check(self) -> None:
        for target in self._writers:
            if target.is_occupied() and not (
                target.info().is_file and _digest(target) in self._written()
            ):
                raise EigenRayError(
                    f"{target} exists, and is not as eigen-ray left it. "
                    "Choose another --out, or pass --overwrite to replace it."
                )

    def write(self) -> None:
        for target, write in self._writers.items():
            with target.replacing() as draft:
                write(draft)
                # Noted first, so that a crash cannot leave our own file unaccounted for.
                receipts = [*self._written()[-100:], _digest(Location.of(draft))]
                self._receipts.write(json.dumps(receipts).encode())

    def _written(self) -> list[str]:
        return json.loads(self._receipts.read()) if self._receipts.exists() else []

    def _rows(self) -> Iterator[Any]:
        unpack = records_from_arrow if self._schema else documents_from_arrow
        for table in self._store.tables(self._ids):
            yield from unpack(table)

    def _write_lines(self, path: Path) -> None:
        lines = map(Record.to_json if self._schema else format_words, self._rows())
        with path.open("w", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in lines)

    def _sheets(self) -> list[Sheet]:
        if self._schema is None:
            return [word_sheet(self._rows())]
        tables = [table_sheet(self._rows(), *table) for table in self._schema.tables.items()]
        return [field_sheet(self._rows(), self._schema), *tables]


def _digest(location: Location) -> str:
    with location.open() as file:
        digest = hashlib.sha256()
        while chunk := file.read(1 << 20):
            digest.update(chunk)
    return digest.hexdigest()
