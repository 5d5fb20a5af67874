"""A resumable Parquet folder of documents or records.

One process writes it, in numbered parts that appear whole. Where two parts hold the same id the
later one counts, and `prune` removes the other, so a run may stop at any moment.
"""

import time
import uuid
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel, ValidationError

from eigen_ray.errors import EigenRayError
from eigen_ray.reading.ocr import OcrSettings
from eigen_ray.schema import Schema
from eigen_ray.storage import Location

MANIFEST = "_eigen_ray.json"
ROW_GROUP = 256
_PART_ROWS = 1024
_PART_BYTES = 32 << 20
_PART_SECONDS = 10


class Manifest(BaseModel):
    format: Literal[1] = 1
    holds: Literal["documents", "records"]
    type: Schema | None = None
    ocr: OcrSettings


@dataclass(frozen=True, slots=True)
class Entry:
    part: Location
    row: int
    source: str
    fingerprint: str | None
    error: str | None


class Store:
    def __init__(self, location: Location) -> None:
        self.location = location

    def exists(self) -> bool:
        return (self.location / MANIFEST).exists()

    def manifest(self) -> Manifest:
        if not self.exists():
            raise EigenRayError(f"{self.location} is not an output folder. Check the path.")
        try:
            return Manifest.model_validate_json((self.location / MANIFEST).read())
        except ValidationError:
            raise EigenRayError(
                f"{self.location / MANIFEST} is damaged, or from a newer eigen-ray. Upgrade."
            ) from None

    def expect(self, holds: str) -> Manifest:
        manifest = self.manifest()
        if manifest.holds != holds:
            raise EigenRayError(f"{self.location} holds {manifest.holds}. Give one of {holds}.")
        return manifest

    def describe(self, manifest: Manifest) -> None:
        (self.location / MANIFEST).write(manifest.model_dump_json(indent=2).encode())

    def parts(self) -> list[Location]:
        names = (info.base_name for info in self.location.children())
        return [
            self.location / n for n in names if n.startswith("part-") and n.endswith(".parquet")
        ]

    def index(self) -> dict[str, Entry]:
        """Where the row that counts is, for each id."""
        entries = {}
        for part in self.parts():
            columns = _read(part, ["id", "source", "fingerprint", "error"]).to_pydict().values()
            for row, (id, *facts) in enumerate(zip(*columns, strict=True)):
                entries[id] = Entry(part, row, *facts)
        return entries

    def append(self, tables: Iterable[pa.Table]) -> None:
        """Write rows as they come. What has come is kept even if the source then fails."""
        number = max((int(part.name.split("-")[1]) for part in self.parts()), default=0)
        waiting: list[pa.Table] = []
        rows = size = 0
        written = time.monotonic()
        try:
            for table in filter(len, tables):
                waiting.append(table)
                rows, size = rows + len(table), size + table.nbytes
                overdue = time.monotonic() > written + _PART_SECONDS
                if rows >= _PART_ROWS or size >= _PART_BYTES or overdue:
                    number += 1
                    self._write(number, pa.concat_tables(waiting))
                    waiting, rows, size, written = [], 0, 0, time.monotonic()
        finally:
            if waiting:
                self._write(number + 1, pa.concat_tables(waiting))

    def prune(self, unwanted: Collection[str] = ()) -> None:
        """Remove rows that later ones replace, and those of the unwanted ids."""
        kept = defaultdict(list)
        for id, entry in self.index().items():
            if id not in unwanted:
                kept[entry.part].append(entry.row)
        for part in self.parts():
            with part.open() as file:
                count = pq.read_metadata(file).num_rows
            if len(kept[part]) < count:
                if kept[part]:
                    self._write(int(part.name.split("-")[1]), _read(part).take(sorted(kept[part])))
                part.delete()

    def tables(self, order: Iterable[str] | None = None) -> Iterator[pa.Table]:
        """The rows that count, a few hundred at a time, in the given order of ids."""
        index = self.index()
        entries = [index[id] for id in (index if order is None else order)]
        open_parts: dict[Location, pa.Table] = {}
        for start in range(0, len(entries), ROW_GROUP):
            chunk = entries[start : start + ROW_GROUP]
            # Parts are written nearly in input order, so few are open at a time.
            needed = {entry.part for entry in chunk}
            open_parts = {part: open_parts.get(part) or _read(part) for part in needed}
            rows = [open_parts[entry.part].slice(entry.row, 1) for entry in chunk]
            yield pa.concat_tables(rows).combine_chunks()

    def _write(self, number: int, table: pa.Table) -> None:
        # A name is never used twice, so nothing that a reader has cached can go stale.
        part = self.location / f"part-{number:06}-{uuid.uuid4().hex[:8]}.parquet"
        with part.replacing() as draft:
            pq.write_table(table, draft, row_group_size=ROW_GROUP, compression="zstd")


def _read(part: Location, columns: list[str] | None = None) -> pa.Table:
    try:
        with part.open() as file:
            return pq.ParquetFile(file).read(columns)
    except pa.ArrowInvalid:
        raise EigenRayError(f"{part} is damaged. Delete it, and run again to remake it.") from None
