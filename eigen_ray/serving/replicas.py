"""The deployments that do the work. Each replica drives one child process from one thread."""

import asyncio
import io
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import ray
from PIL import Image
from ray import serve

from eigen_ray.batch.steps import Extract, Read, Step
from eigen_ray.document import Document
from eigen_ray.errors import DocumentError, EigenRayError
from eigen_ray.extraction.model import Model
from eigen_ray.reading.limits import Limits
from eigen_ray.reading.ocr import OcrSettings
from eigen_ray.reading.pictures import Painter, data_uri
from eigen_ray.record import Record
from eigen_ray.reports.rendering import MOST_PAGES
from eigen_ray.serving.catalogue import Release
from eigen_ray.serving.uploads import Upload, Waiter
from eigen_ray.serving.versions import Snapshot

BATCH = 8
_WORDS_A_SLOT = 1500  # So a long document takes a batch to itself, and holds no other back.

Loaded = TypeVar("Loaded", bound=Step)


class _Replica(Generic[Loaded]):
    """Keeps its last few steps loaded, since old and new versions overlap for a moment."""

    def __init__(self, limits: Limits, kept: int) -> None:
        self._limits, self._kept = limits, kept
        self._thread = ThreadPoolExecutor(1)
        self._loaded: dict[object, tuple[Loaded, ExitStack]] = {}

    def __del__(self) -> None:
        for _, stack in self._loaded.values():
            stack.close()

    async def _in_thread(self, function: Callable[..., Any], *arguments: object) -> Any:
        return await asyncio.wrap_future(self._thread.submit(function, *arguments))

    def _step(self, key: object, load: Callable[[ExitStack], Loaded]) -> Loaded:
        if key not in self._loaded:
            with ExitStack() as stack:
                step = load(stack)
                stack.callback(step.child.close)
                self._loaded[key] = step, stack.pop_all()
        self._loaded[key] = self._loaded.pop(key)
        if len(self._loaded) > self._kept:
            self._loaded.pop(next(iter(self._loaded)))[1].close()
        return self._loaded[key][0]


class Reading(_Replica[Read]):
    """Images and PDFs to words, for every type."""

    def __init__(self, limits: Limits, types: int) -> None:
        super().__init__(limits, kept=types + 1)
        self._painter = Painter(limits)
        blank = io.BytesIO()
        Image.new("L", (32, 32), "white").save(blank, "PNG")
        self._reader(None).child(blank.getvalue(), 120)  # Ready before it is sent any work.

    async def read(self, upload: Upload, release: Release) -> Document:
        with Waiter() as gone:
            return await self._in_thread(self._read, upload, release, gone)

    async def paint(self, upload: Upload) -> list[str]:
        return await self._in_thread(self._paint, upload)

    def _reader(self, release: Release | None) -> Read:
        ocr = release.card.ocr if release else OcrSettings()
        if not (release and ocr.weights):
            return self._step(ocr, lambda _: Read(ocr, self._limits, None))
        return self._step(
            release.version,
            lambda stack: Read(_model(ray.get(release.snapshot), stack).ocr, self._limits, None),
        )

    def _read(self, upload: Upload, release: Release, gone: Waiter) -> Document:
        try:
            pages = self._reader(release).child(upload.data, self._limits.deadline, gone)
        except DocumentError as error:
            return Document(upload.id, upload.name, error=str(error))
        return Document(upload.id, upload.name, tuple(pages))

    def _paint(self, upload: Upload) -> list[str]:
        try:
            subject = upload.words(self._limits) if upload.holds_words else upload.data
            return list(map(data_uri, self._painter(subject, range(1, MOST_PAGES + 1))))
        except DocumentError:
            return []


@dataclass(frozen=True)
class _Job:
    document: Document
    release: Release
    gone: Waiter


def _slots(jobs: list[_Job]) -> int:
    return sum(min(1 + sum(map(len, job.document.pages)) // _WORDS_A_SLOT, BATCH) for job in jobs)


class Extracting(_Replica[Extract]):
    """Words to records, for one type."""

    def __init__(self, folder: Path, limits: Limits) -> None:
        super().__init__(limits, kept=2)
        # Only a head start: each request brings the version that it is to get.
        with suppress(EigenRayError, OSError):
            snapshot = Snapshot.of(folder)
            self._extractor(snapshot.version, lambda: snapshot).child([], limits.deadline)

    async def extract(self, given: Document | Upload, release: Release) -> Record:
        if isinstance(given, Upload):
            given = await asyncio.to_thread(self._parse, given)
        with Waiter() as gone:
            return await self._batch(_Job(given, release, gone))

    @serve.batch(max_batch_size=BATCH, batch_wait_timeout_s=0, batch_size_fn=_slots)  # type: ignore[untyped-decorator]
    async def _batch(self, jobs: list[_Job]) -> list[Record]:
        return await self._in_thread(self._records, jobs)

    def _parse(self, upload: Upload) -> Document:
        try:
            return upload.words(self._limits)
        except DocumentError as error:
            return Document(upload.id, upload.name, error=str(error))

    def _records(self, jobs: list[_Job]) -> list[Record]:
        release = jobs[0].release
        together = release.card.uses_tagger and len({job.release.version for job in jobs}) == 1
        if len(jobs) > 1 and not together:
            return [self._records([job])[0] for job in jobs]
        step = self._extractor(release.version, lambda: ray.get(release.snapshot))
        return step.records([job.document for job in jobs], lambda: all(j.gone() for j in jobs))

    def _extractor(self, version: str, fetch: Callable[[], Snapshot]) -> Extract:
        return self._step(version, lambda stack: Extract(_model(fetch(), stack), self._limits))


def _model(snapshot: Snapshot, stack: ExitStack) -> Model:
    return Model.open(stack.enter_context(snapshot.unpacked()))
