"""A document type with its documents and labels, as a `--source` file names them."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from eigen_ray.storage import PathLike
from eigen_ray.yaml_files import read_yaml

_Place = Annotated[str, StringConstraints(min_length=1)]


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    type: _Place
    docs: _Place | Annotated[list[_Place], Field(min_length=1)]
    labels: _Place


@dataclass(frozen=True)
class Source:
    type: PathLike
    docs: PathLike | Iterable[PathLike]
    labels: PathLike

    @classmethod
    def of(cls, given: "Source | PathLike") -> "Source":
        return given if isinstance(given, Source) else cls.from_file(Path(given).expanduser())

    @classmethod
    def from_file(cls, path: Path) -> Self:
        """Paths in the file start from its own folder, wherever the command is run."""
        file = read_yaml(path, _File)

        def place(given: str) -> PathLike:
            return given if "://" in given else path.absolute().parent / Path(given).expanduser()

        is_folder = "/" in file.type or Path(place(file.type)).exists()
        docs = [file.docs] if isinstance(file.docs, str) else file.docs
        kind = place(file.type) if is_folder else file.type
        return cls(kind, list(map(place, docs)), place(file.labels))
