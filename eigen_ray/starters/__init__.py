"""Ready-made document types. Each is a folder like those that `init` makes."""

import re
import shutil
from pathlib import Path

from eigen_ray.errors import EigenRayError
from eigen_ray.extraction.model import CARD
from eigen_ray.storage import PathLike

_HERE = Path(__file__).parent
_SKELETON = "skeleton"


def starter_names() -> list[str]:
    return sorted({path.parent.name for path in _HERE.glob("*/type.yaml")} - {_SKELETON})


def expect_starter(name: str) -> None:
    if name not in starter_names():
        raise EigenRayError(f"No starter {name!r}. Choose from {', '.join(starter_names())}.")


def locate(given: PathLike) -> Path:
    """The folder of a model, a type or a starter. The user's own folder comes first."""
    folder = Path(given).expanduser()
    if (folder / CARD).is_file() or (folder / "type.yaml").is_file():
        return folder
    if str(given) in starter_names():
        return _HERE / folder
    problem = f"has neither {CARD} nor type.yaml" if folder.exists() else "does not exist"
    raise EigenRayError(
        f"{folder} {problem}. Give a folder made by `train` or `init`, "
        f"or a starter's name: {', '.join(starter_names())}."
    )


def create_type(folder: Path, starter: str | None) -> Path:
    if starter is not None:
        expect_starter(starter)
    if folder.is_file() or any((folder / name).exists() for name in ("type.yaml", "rules.py")):
        raise EigenRayError(f"{folder} holds a type already, or is a file. Choose another folder.")
    source = _HERE / (starter or _SKELETON)
    schema = (source / "type.yaml").read_text("utf-8")
    if starter is None:
        name = re.sub(r"\W+", "-", folder.absolute().name).strip("-") or "document"
        schema = schema.replace(_SKELETON, name)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "type.yaml").write_text(schema, "utf-8")
    shutil.copyfile(source / "rules.py", folder / "rules.py")
    return folder
