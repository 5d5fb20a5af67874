"""Documents as read: pages of words with boxes, and their Arrow form."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating]
Indices = NDArray[np.integer]
Mask = NDArray[np.bool_]
Origin = Literal["ocr", "text layer", "word file"]


@dataclass(frozen=True, eq=False)
class Page:
    """Parallel arrays with an entry for each word.

    `boxes` is (words, 4): left, top, right, bottom in 0-1 of the page as a viewer shows it.
    `angle` is how far the text is turned on that page, in degrees clockwise.
    """

    width: float
    height: float
    texts: tuple[str, ...]
    boxes: Floats
    confidence: Floats
    origin: Origin
    angle: float = 0.0

    @classmethod
    def from_units(
        cls,
        width: float,
        height: float,
        texts: Sequence[str],
        boxes: ArrayLike,
        *,
        origin: Origin,
        confidence: ArrayLike = 1.0,
        angle: float = 0.0,
    ) -> Self:
        """Build a page from boxes in its own units, mending swapped corners and overhangs."""
        corners = np.asarray(boxes, dtype=float).reshape(-1, 2, 2) / (width, height)
        mended = np.sort(corners, axis=1).clip(0, 1).reshape(-1, 4).astype(np.float32)
        certainty = np.broadcast_to(confidence, len(texts)).astype(np.float32)
        return cls(width, height, tuple(texts), mended, certainty, origin, angle)

    def __post_init__(self) -> None:
        self.boxes.setflags(write=False)
        self.confidence.setflags(write=False)

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, words: Indices) -> Self:
        texts = tuple(self.texts[word] for word in words)
        return replace(
            self, texts=texts, boxes=self.boxes[words], confidence=self.confidence[words]
        )


@dataclass(frozen=True, eq=False)
class Document:
    """A document that could not be read has no pages, and an `error` naming the cause."""

    id: str
    source: str
    pages: tuple[Page, ...] = ()
    error: str | None = None

    @property
    def digest(self) -> str:
        """Recognises the same words under any name and in any order, and reveals none."""
        words = sorted(text for page in self.pages for text in page.texts)
        return hashlib.sha256(repr(words).encode()).hexdigest()[:16]


_PAGE = pa.struct(
    [
        ("width", pa.float64()),
        ("height", pa.float64()),
        ("texts", pa.list_(pa.string())),
        ("boxes", pa.list_(pa.list_(pa.float32(), 4))),
        ("confidence", pa.list_(pa.float32())),
        ("origin", pa.string()),
        ("angle", pa.float64()),
    ]
)
DOCUMENT_SCHEMA = pa.schema(
    [
        ("id", pa.string()),
        ("source", pa.string()),
        ("error", pa.string()),
        ("pages", pa.list_(_PAGE)),
    ]
)


def documents_to_arrow(documents: Sequence[Document]) -> pa.Table:
    rows = [
        vars(document)
        | {"pages": [vars(page) | {"boxes": page.boxes.tolist()} for page in document.pages]}
        for document in documents
    ]
    return pa.Table.from_pylist(rows, DOCUMENT_SCHEMA)


def documents_from_arrow(table: pa.Table) -> Iterator[Document]:
    for row in table.to_pylist():
        pages = tuple(
            Page(
                page["width"],
                page["height"],
                tuple(page["texts"]),
                np.array(page["boxes"], np.float32).reshape(-1, 4),
                np.array(page["confidence"], np.float32),
                page["origin"],
                page["angle"],
            )
            for page in row["pages"]
        )
        yield Document(row["id"], row["source"], pages, row["error"])
