"""Reading what Label Studio exports, as JSON or as JSON-MIN."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, PositiveInt, ValidationError

from eigen_ray.document import Indices, Page
from eigen_ray.errors import EigenRayError, first_problem
from eigen_ray.labelling.tasks import CORRECTION, LABEL, ROW
from eigen_ray.reading.limits import Limits
from eigen_ray.reading.wordfile import parse_words
from eigen_ray.storage import Location, PathLike, read_text

_PLACE = ("x", "y", "width", "height", "rotation")
_Part = tuple[object, dict[str, Any]]
"""What tells one region from the others, and something said of it."""


class Region(BaseModel):
    """In percent of the picture, and turned clockwise about its top left corner."""

    x: float
    y: float
    width: float
    height: float
    rotation: float = 0
    rectanglelabels: list[str] = []
    text: list[str] = []
    number: float | None = None

    def words_on(self, page: Page) -> Indices:
        """Those whose centres it holds; failing that, the one that holds its own centre."""
        size = np.array([page.width, page.height])
        cos, sin = np.cos(np.radians(self.rotation)), np.sin(np.radians(self.rotation))
        turn = np.array([[cos, -sin], [sin, cos]])
        corner, extent = np.array([[self.x, self.y], [self.width, self.height]]) * size / 100
        low, high = page.boxes[:, :2] * size, page.boxes[:, 2:] * size
        along = ((low + high) / 2 - corner) @ turn
        inside = ((along >= 0) & (along <= extent)).all(axis=1)
        centre = corner + turn @ extent / 2
        under = ((low <= centre) & (centre <= high)).all(axis=1)
        return np.flatnonzero(inside) if inside.any() else np.flatnonzero(under)[:1]


class _Data(BaseModel):
    format: Literal[1]
    document: str
    page: PositiveInt
    pages: PositiveInt
    words: str


@dataclass(frozen=True)
class MarkedPage:
    document: str
    number: int
    count: int
    page: Page
    regions: list[Region]


def read_export(path: PathLike) -> list[MarkedPage]:
    """The pages that somebody submitted. Of several submissions, the latest counts."""
    place = Location.of(path)
    try:
        tasks = json.loads(read_text(path))
        if not isinstance(tasks, list):
            raise TypeError("expected a list of tasks")
        found = sorted((each for task in tasks for each in _submissions(task)), key=lambda e: e[0])
        return list({(page.document, page.number): page for _, page in found}.values())
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        cause = first_problem(error) if isinstance(error, ValidationError) else repr(error)
        raise EigenRayError(
            f"{place} is not an export of eigen-ray's tasks ({cause}). Export as JSON."
        ) from None


def _submissions(task: dict[str, Any]) -> Iterator[tuple[str, MarkedPage]]:
    data = _Data.model_validate(task.get("data", task))
    where = f"{data.document}, page {data.page}"
    (page,) = parse_words(data.words.encode(), data.document, "", where, Limits()).pages
    for time, parts in _annotations(task, where):
        merged: dict[object, dict[str, Any]] = {}
        for key, value in parts:
            merged.setdefault(key, {}).update(value)
        regions = [Region.model_validate(region) for region in merged.values()]
        yield time, MarkedPage(data.document, data.page, data.pages, page, regions)


def _annotations(task: dict[str, Any], where: str) -> Iterator[tuple[str, Iterable[_Part]]]:
    """Each with the time at which it was submitted."""
    if "data" not in task and task.get("annotation_id"):
        yield task["updated_at"], _flat_parts(task, where)
    for each in task.get("annotations", []):
        if not each.get("was_cancelled"):
            parts = [(part["id"], part["value"]) for part in each["result"] if "value" in part]
            yield each.get("updated_at", ""), parts


def _flat_parts(task: dict[str, Any], where: str) -> Iterator[_Part]:
    """JSON-MIN drops the regions' ids, so their parts are matched by place."""
    for name in (LABEL, ROW, CORRECTION):
        held = task.get(name, [])
        for part in held if isinstance(held, list) else [held]:
            if not isinstance(part, dict):
                raise EigenRayError(
                    f"{where} has a typed correction, and JSON-MIN does not say of which box. "
                    "Export as JSON."
                )
            yield (*(part.get(key) for key in _PLACE),), part
