"""The deployment that takes requests, bounds them, and sends them through the others."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from ray import serve
from ray.exceptions import RayError
from ray.serve.exceptions import RayServeException
from starlette.exceptions import HTTPException
from starlette.requests import Request

from eigen_ray.record import Record
from eigen_ray.serving.catalogue import Catalogue, Release
from eigen_ray.serving.gate import receive_upload
from eigen_ray.serving.metrics import Metrics
from eigen_ray.serving.routes import Answer, build_routes
from eigen_ray.serving.settings import ServingSettings
from eigen_ray.serving.uploads import Upload

_ATTEMPTS = 4
_RETRY = {"Retry-After": "2"}
_STATUSES = {
    "unreadable": 415,
    "too large": 413,
    "timed out": 504,
    "rule failed": 500,
    **dict.fromkeys(("empty", "encrypted", "bad word file", "crashed", "failed"), 422),
}
_REASONS = {
    413: "too large",
    422: "bad request",
    429: "queue full",
    503: "unavailable",
    504: "timed out",
}


@serve.ingress()
class Ingress:
    def __init__(
        self,
        folders: Mapping[str, Path],
        settings: ServingSettings,
        key: bytes | None,
        reading: Any,
        extracting: Mapping[str, Any],
    ) -> None:
        self._settings, self._reading, self._extracting = settings, reading, extracting
        self.key, self.catalogue = key, Catalogue(folders, settings.limits)
        self._metrics, self._in_flight = Metrics(self.catalogue), Counter[str]()

    def __serve_build_asgi_app__(self) -> Any:
        return build_routes(self)

    def metrics(self) -> bytes:
        return self._metrics.text(self._in_flight)

    async def answer(self, name: str, request: Request, *, pictures: bool) -> Answer:
        if name not in self._extracting:
            raise HTTPException(404, f"No such type. Choose from {', '.join(self._extracting)}.")
        started = time.monotonic()
        status, reason = 499, "abandoned"
        try:
            async with self._turn(name):
                upload = await receive_upload(request, self._settings.limits.megabytes)
                release = self.catalogue.releases[name]
                record = await self._extract(name, upload, release)
                drawn = (
                    await _call(self._reading.paint, upload)
                    if pictures and not record.error
                    else []
                )
            status, reason = _outcome(record)
            return Answer(status, record, release, drawn)
        except HTTPException as error:
            status, reason = error.status_code, _REASONS[error.status_code]
            raise
        finally:
            self._metrics.count(name, status, time.monotonic() - started, reason)

    @asynccontextmanager
    async def _turn(self, name: str) -> AsyncIterator[None]:
        """Each type has a queue of its own, so a flood of one refuses none of another."""
        if self._in_flight[name] >= self._settings.queue:
            raise HTTPException(429, "The queue for this type is full. Try again shortly.", _RETRY)
        self._in_flight[name] += 1
        try:
            async with asyncio.timeout(self._settings.timeout):
                yield
        except TimeoutError:
            raise HTTPException(504, f"No answer in {self._settings.timeout:g} s.") from None
        finally:
            self._in_flight[name] -= 1

    async def _extract(self, name: str, upload: Upload, release: Release) -> Record:
        if upload.holds_words:
            return await _call(self._extracting[name].extract, upload, release)
        document = await _call(self._reading.read, upload, release)
        if document.error:
            return Record.of(document, release.card.type, {}, document.error)
        return await _call(self._extracting[name].extract, document, release)


async def _call(method: Any, *arguments: object) -> Any:
    """The work changes nothing, so it is safe to repeat when a replica dies."""
    for attempt in range(_ATTEMPTS):
        response = method.remote(*arguments)
        try:
            return await response
        except asyncio.CancelledError:
            response.cancel()
            raise
        except (RayError, RayServeException):
            await asyncio.sleep(0.2 * 2**attempt)
    raise HTTPException(503, "No replica could take the document. Try again shortly.", _RETRY)


def _outcome(record: Record) -> tuple[int, str]:
    if not record.error:
        return 200, ""
    reason = record.error.partition(":")[0]
    if reason == "unreadable" and "not a PDF" not in record.error:
        return 422, reason  # A format that we know, but damaged.
    if reason not in _STATUSES:  # A word file may bring an error of its own.
        return 422, "other"
    return _STATUSES[reason], reason
