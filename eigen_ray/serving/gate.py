"""Who may ask, and how much they may send."""

import hmac
from collections.abc import AsyncGenerator
from urllib.parse import urlsplit

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from eigen_ray.serving.settings import KEY_VARIABLE, digest_of, is_loopback
from eigen_ray.serving.uploads import Upload

_ENVELOPE = 16_384  # Bytes of a multipart body that are not the file.


def admit(request: Request, key: bytes | None) -> None:
    """Without a key, only this machine's own programs and our own page may ask."""
    headers = request.headers
    if key:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        given = token.strip() if scheme.lower() == "bearer" else headers.get("x-api-key", "")
        if not hmac.compare_digest(digest_of(given), key):
            raise HTTPException(
                401,
                "Send the API key as `Authorization: Bearer KEY`.",
                {"WWW-Authenticate": "Bearer"},
            )
        return
    # A web site can make a visitor's browser call loopback, but cannot forge these headers.
    names = [f"//{headers.get('host', 'localhost')}", headers.get("origin", "//localhost")]
    hosts = [request.client.host if request.client else "", *map(_host_of, names)]
    if not all(map(is_loopback, hosts)):
        raise HTTPException(403, f"Without {KEY_VARIABLE}, only this machine may use the server.")


def _host_of(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


async def receive_upload(request: Request, megabytes: float) -> Upload:
    """The multipart `file`, or else the body itself. Nothing is written to disk."""
    limit = int(megabytes * 1e6)
    too_large = HTTPException(413, f"too large: the limit is {megabytes:g} megabytes")
    if int(request.headers.get("content-length", 0)) > limit + _ENVELOPE:
        raise too_large

    async def body() -> AsyncGenerator[bytes]:
        received = 0
        async for chunk in request.stream():
            if (received := received + len(chunk)) > limit + _ENVELOPE:
                raise too_large
            yield chunk

    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        parser = MultiPartParser(request.headers, body(), max_files=1, max_fields=16)
        parser.spool_max_size = limit + _ENVELOPE
        try:
            file = (await parser.parse()).get("file")
        except (MultiPartException, ValueError):
            file = None
        if not isinstance(file, UploadFile):
            raise HTTPException(422, "Send one document, as a file in the multipart field `file`.")
        name = (file.filename or "").replace("\\", "/").rpartition("/")[2]
        upload = Upload(name or "upload", await file.read())
    else:
        upload = Upload("upload", b"".join([chunk async for chunk in body()]))
    if len(upload.data) > limit:
        raise too_large
    return upload
