"""A model folder's contents at one moment, and putting other contents in their place."""

import hashlib
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from eigen_ray.document import Document, Page
from eigen_ray.errors import EigenRayError
from eigen_ray.extraction.extractor import Extractor
from eigen_ray.extraction.model import (
    CARD,
    CONTENTS,
    Model,
    ModelCard,
    model_destination,
    weights_digest,
)
from eigen_ray.isolation import Isolated
from eigen_ray.reading.limits import Limits
from eigen_ray.storage import replacing_folder

_TYPE = ("type.yaml", "rules.py")
_TRIAL = Document(
    "trial",
    "",
    (Page.from_units(99, 99, ["Total", "9.00"], [[9, 9, 39, 19], [59, 9, 89, 19]], origin="ocr"),),
)


@dataclass(frozen=True)
class Snapshot:
    """`files` has each file's bytes, by its path in the folder."""

    files: dict[str, bytes]

    @classmethod
    def of(cls, folder: Path) -> Self:
        return cls({str(path.relative_to(folder)): path.read_bytes() for path in files_of(folder)})

    @cached_property
    def version(self) -> str:
        digests = [(name, hashlib.sha256(data).digest()) for name, data in self.files.items()]
        return hashlib.sha256(repr(digests).encode()).hexdigest()[:12]

    def write(self, folder: Path) -> None:
        for name, data in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)

    @contextmanager
    def unpacked(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="eigen-ray-model-") as folder:
            self.write(Path(folder))
            yield Path(folder)

    def try_out(self, origin: Path, limits: Limits, name: str | None = None) -> ModelCard:
        """Load it in a child process and extract from a page. It must be of the type `name`."""
        with self.unpacked() as folder, closing(Isolated(_trying, limits.memory)) as child:
            try:
                (card,) = child(folder, max(limits.deadline, 120))
            except EigenRayError as error:
                cause = str(error).replace(str(folder), str(origin))
                raise EigenRayError(f"{origin} cannot be served. {cause}") from None
        if name not in (None, card.type.name):
            raise EigenRayError(f"{origin} is of the type {card.type.name!r}, not {name!r}.")
        return card


def files_of(folder: Path) -> list[Path]:
    """Those that make the model or the type. A type's folder may hold documents too."""
    tops = [folder / name for name in (CONTENTS if (folder / CARD).exists() else _TYPE)]
    return sorted(path for top in tops for path in (top, *top.rglob("*")) if path.is_file())


def promote(new: Path, served: Path) -> str:
    """Put a copy of a model that works in another's place, and give its version.

    The one that it replaces is kept beside it, unless it is the same.
    """
    served = model_destination(served)
    if not (new / CARD).is_file():
        raise EigenRayError(f"{new} is not a model. Give a folder made by `train`.")
    snapshot, old, name = Snapshot.of(new), Snapshot.of(served), None
    if old.files:
        try:
            name = Model.open(served).kind.schema.name
        except EigenRayError:
            old = snapshot  # What is broken must not push out the last model that worked.
    snapshot.try_out(new, Limits(), name)
    with replacing_folder(served) as draft:
        snapshot.write(draft)
        if old.files and old != snapshot:
            with replacing_folder(model_destination(previous_of(served))) as kept:
                old.write(kept)
    return snapshot.version


def previous_of(served: Path) -> Path:
    return served.with_name(f"{served.name}.previous")


def _trying() -> Callable[[Path], list[ModelCard]]:
    return _try


def _try(folder: Path) -> list[ModelCard]:
    model = Model.open(folder)
    if model.card.weights and model.card.weights != weights_digest(folder):
        raise EigenRayError("Its weights are not those that model.json names. Copy it again.")
    if error := Extractor(model)(_TRIAL).error:
        raise EigenRayError(error)
    if model.ocr.engine != "rapidocr":
        model.ocr.load()
    return [model.card]
