"""Files, local or on any filesystem that pyarrow knows."""

import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

import pyarrow as pa
from pyarrow import fs

from eigen_ray.errors import EigenRayError

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Location:
    """A path on a filesystem. `root` is a URI that opens the filesystem; None is the local one."""

    path: str
    root: str | None = None

    @classmethod
    def of(cls, given: PathLike) -> Self:
        text = os.fspath(given)
        if "://" not in text:
            return cls(os.path.abspath(Path(text).expanduser()))  # noqa: PTH100
        parts = urlsplit(text, allow_fragments=False)
        if parts.scheme == "file":
            return cls.of(unquote(parts.path))
        root = f"{parts.scheme}://{parts.netloc}?{parts.query}".rstrip("?")
        try:
            _, prefix = _open(root)
        except (pa.ArrowException, OSError) as error:
            raise EigenRayError(f"Cannot open {cls(parts.path, root)}: {error}") from None
        return cls(f"{prefix.rstrip('/')}{unquote(parts.path)}".rstrip("/"), root)

    def __str__(self) -> str:
        """The path or URI, without the credentials or options that open it."""
        if self.root is None:
            return self.path
        parts = urlsplit(self.root)
        host = parts.netloc.rpartition("@")[2]
        return f"{parts.scheme}://{host}/{self.path.removeprefix(host).lstrip('/')}"

    def __repr__(self) -> str:
        return f"Location({str(self)!r})"

    def __truediv__(self, name: str) -> "Location":
        return Location(f"{self.path.rstrip('/')}/{name}", self.root)

    @property
    def filesystem(self) -> fs.FileSystem:
        return _open(self.root)[0] if self.root else fs.LocalFileSystem()

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def parent(self) -> "Location":
        return Location(self.path.rpartition("/")[0] or "/", self.root)

    def beside(self, suffix: str) -> "Location":
        return Location(self.path + suffix, self.root)

    def info(self) -> fs.FileInfo:
        return self.filesystem.get_file_info(self.path)

    def exists(self) -> bool:
        return self.info().type != fs.FileType.NotFound

    def is_occupied(self) -> bool:
        """Whether writing here could destroy something: a file with contents, or a used folder."""
        info = self.info()
        if info.is_file:
            return bool(info.size)
        return any(not child.base_name.endswith(".draft") for child in self.children())

    def make_private_folder(self) -> None:
        if self.root is None:
            Path(self.path).mkdir(mode=0o700, parents=True, exist_ok=True)

    def children(self, *, recursive: bool = False) -> list[fs.FileInfo]:
        selector = fs.FileSelector(self.path, allow_not_found=True, recursive=recursive)
        return sorted(self.filesystem.get_file_info(selector), key=lambda info: info.path)

    def open(self) -> pa.NativeFile:
        return self.filesystem.open_input_file(self.path)

    def read(self) -> bytes:
        with self.open() as file:
            return file.read()

    def write(self, data: bytes) -> None:
        with self.replacing() as draft:
            draft.write_bytes(data)

    @contextmanager
    def replacing(self) -> Iterator[Path]:
        """Give a local path to write; the file then appears here whole, or not at all."""
        if self.root is not None:
            with tempfile.TemporaryDirectory() as folder:
                draft = Path(folder, "draft")
                yield draft
                fs.copy_files(str(draft), self.path, destination_filesystem=self.filesystem)
            return
        draft = _draft_of(Path(self.path))
        try:
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(self.path)
        finally:
            draft.unlink(missing_ok=True)

    def delete(self) -> None:
        with suppress(FileNotFoundError):
            if self.info().is_file:
                self.filesystem.delete_file(self.path)
            elif self.exists():
                self.filesystem.delete_dir(self.path)


@cache
def _open(root: str) -> tuple[fs.FileSystem, str]:
    parts = urlsplit(root)
    options = dict(parse_qsl(parts.query))
    if parts.scheme == "s3":
        # Without a region, pyarrow asks Amazon about the bucket, even one on a private server.
        endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")
        region = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION")
        if region or endpoint or "endpoint_override" in options:
            options.setdefault("region", region or "us-east-1")
    return fs.FileSystem.from_uri(
        parts._replace(query=urlencode(options, quote_via=quote)).geturl()
    )


def _draft_of(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{uuid.uuid4().hex}.draft")


@contextmanager
def replacing_folder(path: Path) -> Iterator[Path]:
    """Give an empty folder to fill, which then takes the place of `path`."""
    draft, old = _draft_of(path), _draft_of(path)
    draft.mkdir()
    try:
        yield draft
        if path.exists():
            path.rename(old)
        draft.rename(path)
    finally:
        if old.exists() and not path.exists():
            old.rename(path)
        shutil.rmtree(draft, ignore_errors=True)
        shutil.rmtree(old, ignore_errors=True)


def read_text(given: PathLike) -> str:
    location = Location.of(given)
    try:
        return location.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise EigenRayError(f"{location} is not UTF-8 text. Save it as UTF-8.") from None
