"""Word files: JSON Lines of documents that are already read."""

import json
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from eigen_ray.document import Document, Origin, Page
from eigen_ray.errors import DocumentError, first_problem
from eigen_ray.reading.limits import Limits


class _Lenient(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)


class _Word(_Lenient):
    text: str
    box: tuple[float, float, float, float]
    confidence: float = 1.0


class _Page(_Lenient):
    width: Annotated[float, Field(gt=0)]
    height: Annotated[float, Field(gt=0)]
    words: list[_Word]
    origin: Origin = "word file"
    angle: float = 0.0


class Heading(_Lenient):
    id: Annotated[str, Field(min_length=1)]
    source: str | None = None


class _Line(Heading):
    format: Literal[1] = 1
    pages: list[_Page]
    error: str | None = None


def parse_words(line: bytes, id: str, source: str, place: str, limits: Limits) -> Document:
    """`place` is the file and line, for messages."""
    try:
        parsed = _Line.model_validate_json(line)
    except ValidationError as error:
        raise DocumentError("bad word file", f"{place}: {first_problem(error)}") from None
    limits.check("pages", len(parsed.pages))
    limits.check("words", max((len(page.words) for page in parsed.pages), default=0))
    pages = tuple(
        Page.from_units(
            page.width,
            page.height,
            [word.text for word in page.words],
            [word.box for word in page.words],
            origin=page.origin,
            confidence=[word.confidence for word in page.words],
            angle=page.angle,
        )
        for page in parsed.pages
    )
    return Document(id, source, pages, parsed.error)


def format_words(document: Document) -> str:
    pages = []
    for page in document.pages:
        boxes = (page.boxes * np.tile((page.width, page.height), 2)).round(5).tolist()
        columns = zip(page.texts, boxes, page.confidence.tolist(), strict=True)
        words = [{"text": t, "box": b, "confidence": round(c, 4)} for t, b, c in columns]
        facts = {name: getattr(page, name) for name in ("width", "height", "origin", "angle")}
        pages.append(facts | {"words": words})
    return json.dumps(vars(document) | {"pages": pages, "format": 1}, ensure_ascii=False)
