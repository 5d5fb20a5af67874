"""Finding the documents in files, folders, globs and URIs."""

import codecs
import fnmatch
import io
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from pydantic import ValidationError

from eigen_ray.batch.inputs import Input
from eigen_ray.batch.naming import name_files
from eigen_ray.batch.store import MANIFEST, Store
from eigen_ray.batch.work import MARKER
from eigen_ray.errors import EigenRayError
from eigen_ray.reading.images import is_image
from eigen_ray.reading.ocr import OcrSettings
from eigen_ray.reading.pdf import is_pdf
from eigen_ray.reading.wordfile import Heading
from eigen_ray.storage import Location, PathLike

Documents = PathLike | Iterable[PathLike]

_DOCUMENT = re.compile(r"(?i)\.(pdf|jpe?g|jfif|png|tiff?|webp|bmp|gif|hei[cf]|avif)")
_WORD_FILE = (".jsonl", ".ndjson", ".json")


@dataclass
class Listing:
    """`skipped` counts the other files by reason. `ocr` is how any stored documents were read."""

    inputs: list[Input] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    ocr: OcrSettings | None = None


def list_documents(documents: Documents, *, exclude: Location | None = None) -> Listing:
    given = [documents] if isinstance(documents, str | os.PathLike) else list(documents)
    lister = _Lister(exclude)
    for item in given:
        lister.add(os.fspath(item))
    listing = lister.finish()
    if not listing.inputs:
        places = ", ".join(str(Location.of(item)) for item in given) or "an empty list"
        raise EigenRayError(f"No documents in {places}. Give images, PDFs or word files.")
    return listing


class _Lister:
    def __init__(self, exclude: Location | None) -> None:
        self._listing = Listing()
        self._seen = {exclude}
        self._depths: dict[int, int] = {}

    def add(self, given: str) -> None:
        location = Location.of(given)
        if location.info().is_file:
            self._add_file(location, _shown(given, location), depth=1, named=True)
        elif (location / MANIFEST).exists():
            self._add_stored(location)
        elif location.exists():
            self._add_folder(location, _shown(given, location), ["**"])
        elif wildcard := re.search(r"[^/]*[*\[].*" if location.root else r"[^/]*[*?\[].*", given):
            pattern = wildcard[0].partition("?")[0] if location.root else wildcard[0]
            parts = pattern.rstrip("/").split("/")
            for _ in parts:
                location = location.parent
            self._add_folder(location, _shown(given[: wildcard.start()], location), parts)
        else:
            raise EigenRayError(f"There is no file or folder {location}. Check the path.")

    def _add_folder(self, folder: Location, shown: str, pattern: list[str]) -> None:
        for location, parts in self._walk(folder):
            if _matches(parts, pattern):
                source = "/".join([shown.rstrip("/"), *parts] if shown else parts)
                if any(part.startswith(".") or part == "__MACOSX" for part in parts):
                    self._listing.skipped["hidden file"] += 1
                else:
                    self._add_file(location, source, depth=len(parts), named=False)

    def _walk(self, folder: Location) -> Iterator[tuple[Location, list[str]]]:
        """Every file below a folder, but for those in this program's own outputs."""
        try:
            paths = [info.path for info in folder.children(recursive=True) if info.is_file]
        except UnicodeDecodeError as error:
            raise EigenRayError(f"The name {error.object!r} is not UTF-8. Rename it.") from None
        marks = (f"/{MANIFEST}", f"/{MARKER}")
        ours = tuple(path.rpartition("/")[0] + "/" for path in paths if path.endswith(marks))
        for path in paths:
            if not path.startswith(ours):
                below = path.removeprefix(folder.path).lstrip("/")
                yield Location(path, folder.root), below.split("/")

    def _add_file(self, location: Location, source: str, *, depth: int, named: bool) -> None:
        if location in self._seen:
            return
        self._seen.add(location)
        suffix = PurePosixPath(location.name).suffix.lower()
        inputs = self._listing.inputs
        if suffix in _WORD_FILE and (named or b'"pages"' in _head(location, 4096)):
            lines = _lines(location, source)
            if named and not lines:
                raise EigenRayError(
                    f"{location} is not a word file. That is UTF-8 text with one JSON object a "
                    "line, each with an `id` and `pages`."
                )
            inputs += lines
            self._listing.skipped.update(() if lines else ["not a document"])
        elif named or _DOCUMENT.fullmatch(suffix) or _is_document(_head(location, 1024)):
            self._depths[len(inputs)] = depth
            inputs.append(Input("", source, location))
        else:
            self._listing.skipped["not a document"] += 1

    def _add_stored(self, location: Location) -> None:
        if location in self._seen:
            return
        self._seen.add(location)
        store = Store(location)
        self._listing.ocr = store.expect("documents").ocr
        for id, entry in store.index().items():
            self._listing.inputs.append(Input(id, entry.source, entry.part, "row", entry.row))

    def finish(self) -> Listing:
        inputs = self._listing.inputs
        paths = [str(inputs[index].location) for index in self._depths]
        ids = name_files(paths, list(self._depths.values()))
        for index, id in zip(self._depths, ids, strict=True):
            inputs[index] = replace(inputs[index], id=id)
        holders: dict[str, Input] = {}
        for item in inputs:
            if (other := holders.setdefault(item.id, item)) is not item:
                raise EigenRayError(
                    f"{place_of(other)} and {place_of(item)} both have the id {item.id!r}. "
                    "Leave one out, or change its id."
                )
        return self._listing


def place_of(item: Input) -> str:
    return f"{item.location}, line {item.row}" if item.kind == "line" else str(item.location)


def _shown(given: str, location: Location) -> str:
    """A path as it was typed; a URI without its credentials."""
    return str(location) if "://" in given else given


def _matches(parts: Sequence[str], pattern: Sequence[str]) -> bool:
    """Whether a glob matches a path, or a folder on the way to it."""
    if not pattern or not parts:
        return not pattern
    if pattern[0] == "**":
        return _matches(parts, pattern[1:]) or _matches(parts[1:], pattern)
    return fnmatch.fnmatchcase(parts[0], pattern[0]) and _matches(parts[1:], pattern[1:])


def _head(location: Location, size: int) -> bytes:
    try:
        with location.open() as file:
            return file.read(size)
    except OSError:
        return b""


def _is_document(head: bytes) -> bool:
    return is_image(head) or is_pdf(head[:8])


def _lines(location: Location, source: str) -> list[Input]:
    """A word file's documents, with any bad lines, which fail when read. None if all are bad."""
    inputs, end, any_sound = [], 0, False
    with io.BufferedReader(location.open(), 1 << 20) as file:
        for number, raw in enumerate(file, 1):
            end += len(raw)
            line = raw.removeprefix(codecs.BOM_UTF8)
            if not line.strip():
                continue
            try:
                heading = Heading.model_validate_json(line)
                any_sound |= b'"pages"' in line
            except ValidationError:
                heading = Heading(id=f"{source}:{number}")
            place = number, end - len(line), len(line)
            inputs.append(Input(heading.id, heading.source or source, location, "line", *place))
    return inputs if any_sound else []
