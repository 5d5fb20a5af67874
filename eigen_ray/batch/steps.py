"""The steps that documents pass through. Each keeps one row for each row that it is given."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, ClassVar

import pyarrow as pa
import pyarrow.parquet as pq

from eigen_ray.batch.inputs import Input, inputs_from_arrow
from eigen_ray.batch.listing import place_of
from eigen_ray.batch.store import ROW_GROUP
from eigen_ray.batch.work import WorkFolder
from eigen_ray.document import Document, documents_from_arrow, documents_to_arrow
from eigen_ray.errors import DocumentError
from eigen_ray.extraction.extractor import Extractor
from eigen_ray.extraction.model import Model
from eigen_ray.isolation import Isolated, Stop, never
from eigen_ray.reading.limits import Limits
from eigen_ray.reading.ocr import OcrSettings
from eigen_ray.reading.reader import Reader, reading_fingerprint
from eigen_ray.reading.wordfile import format_words, parse_words
from eigen_ray.record import Record, records_to_arrow
from eigen_ray.storage import Location

BOOKKEEPING = ("fingerprint", "unchanged")


class Step:
    """A step is pickled before it starts, and does its risky part in a child process."""

    uses_gpu: bool = False
    child: Isolated[Any, Any]
    title: ClassVar[str]

    def __call__(self, table: pa.Table) -> pa.Table:
        raise NotImplementedError


class Read(Step):
    """Inputs to documents.

    A row's `fingerprint` covers its bytes, how they are read, and the `purpose` that they are
    read for. Where the output has that fingerprint already, the row is `unchanged` and empty.
    """

    title = "Reading"

    def __init__(
        self, ocr: OcrSettings, limits: Limits, work: WorkFolder | None, purpose: str = ""
    ) -> None:
        self.ocr, self._limits, self._work = ocr, limits, work
        self._reading = reading_fingerprint(ocr)
        self.job = _digest(self._reading, purpose)[:16]
        self.child = Isolated(partial(Reader, ocr, limits), limits.memory)

    def __call__(self, table: pa.Table) -> pa.Table:
        documents, fingerprints, unchanged = [], [], []
        for item, known in inputs_from_arrow(table):
            document, fingerprint = Document(item.id, item.source), None
            try:
                data, load = self._fetch(item)
                fingerprint = f"{self.job}-{_digest(item.source, data)[:32]}"
                if fingerprint != known:
                    document = load()
            except DocumentError as error:
                document = replace(document, error=str(error))
            documents.append(document)
            fingerprints.append(fingerprint)
            unchanged.append(known is not None and fingerprint == known)
        result = documents_to_arrow(documents)
        result = result.append_column("fingerprint", pa.array(fingerprints, pa.string()))
        return result.append_column("unchanged", pa.array(unchanged, pa.bool_()))

    def _fetch(self, item: Input) -> tuple[bytes, Callable[[], Document]]:
        """An input's bytes, and the way to make them a document."""
        try:
            if item.kind == "row":
                group, row = divmod(item.row, ROW_GROUP)
                document = _stored(item.location, group)[row]
                return format_words(document).encode(), lambda: document
            with item.location.open() as file:
                size = item.length if item.kind == "line" else file.size()
                self._limits.check("megabytes", size / 1e6)
                data = file.read_at(size, item.offset) if size else b""
        except OSError as error:
            raise DocumentError("cannot open", str(error)) from None
        if item.kind == "line":
            place = place_of(item)
            return data, partial(parse_words, data, item.id, item.source, place, self._limits)
        return data, partial(self._read, data, item)

    def _read(self, data: bytes, item: Input) -> Document:
        key = _digest(self._reading, data)
        pages = self._work.recall(key) if self._work else None
        if pages is None:
            pages = tuple(self.child(data, self._limits.deadline))
            if self._work:
                self._work.keep(key, pages)
        return Document(item.id, item.source, pages)


class Extract(Step):
    """Documents to records."""

    title = "Extracting"

    def __init__(self, model: Model, limits: Limits) -> None:
        self._schema, self._deadline = model.kind.schema, limits.deadline
        self.uses_gpu = model.card.uses_tagger
        self.child = Isolated(partial(_extracting, model), limits.memory)

    def __call__(self, table: pa.Table) -> pa.Table:
        records = records_to_arrow(self.records(list(documents_from_arrow(table))), self._schema)
        for name in BOOKKEEPING:
            records = records.append_column(name, table[name])
        return records

    def records(self, documents: list[Document], stop: Stop = never) -> list[Record]:
        """A tagger takes them together. If that fails, each has its turn, and only one fails."""
        if self.uses_gpu and len(documents) > 1:
            with suppress(DocumentError):
                return self._extract(documents, stop)
        return [self._alone(document, stop) for document in documents]

    def _alone(self, document: Document, stop: Stop) -> Record:
        if not document.pages:
            return Record.of(document, self._schema, {}, document.error)
        try:
            return self._extract([document], stop)[0]
        except DocumentError as error:
            return Record.of(document, self._schema, {}, str(error))

    def _extract(self, documents: list[Document], stop: Stop) -> list[Record]:
        pages = max(len(document.pages) for document in documents)
        return self.child(documents, self._deadline * max(pages, 1), stop)


def _extracting(model: Model) -> Callable[[list[Document]], list[Record]]:
    return Extractor(model).many


@lru_cache(maxsize=2)
def _stored(part: Location, group: int) -> list[Document]:
    with part.open() as file:
        return list(documents_from_arrow(pq.ParquetFile(file).read_row_group(group)))


def _digest(label: str, data: str | bytes) -> str:
    digest = hashlib.sha256(label.encode() + b"\0")
    digest.update(data.encode() if isinstance(data, str) else data)
    return digest.hexdigest()
