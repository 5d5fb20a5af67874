"""Pictures of a run's documents: their own pages where there is a file, or else their words."""

from collections.abc import Container, Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PIL import Image

from eigen_ray.batch.inputs import Input, inputs_to_arrow
from eigen_ray.batch.steps import Read
from eigen_ray.document import documents_from_arrow
from eigen_ray.errors import DocumentError
from eigen_ray.reading.limits import Limits
from eigen_ray.reading.ocr import OcrSettings
from eigen_ray.reading.pictures import Painter, data_uri
from eigen_ray.storage import Location

_SNIPPET = 640, 240


@dataclass(frozen=True)
class Snippet:
    """Part of a page, with `boxes` in 0-1 of that part."""

    picture: str
    boxes: list[list[float]]


class Album(ExitStack):
    def __init__(self, inputs: Iterable[Input], limits: Limits) -> None:
        super().__init__()
        self._inputs = {item.id: item for item in inputs}
        self._painter, self._read = Painter(limits), Read(OcrSettings(), limits, None)
        self._page = lru_cache(maxsize=16)(lambda id, number: self.pages(id, [number]))
        self.callback(self._painter.child.close)

    def pages(self, id: str, numbers: Container[int]) -> list[Image.Image]:
        """None where the document cannot be drawn."""
        item = self._inputs[id]
        with suppress(DocumentError, OSError):
            if item.kind == "file":
                return self._painter(item.location.read(), numbers)
            (document,) = documents_from_arrow(self._read(inputs_to_arrow([item], {})))
            # A word file comes from anywhere, so only `read`'s own output may name a file.
            if item.kind == "row" and "://" not in item.source:
                with suppress(DocumentError, OSError):
                    images = self._painter(Location.of(item.source).read(), numbers)
                    shapes = [
                        p.width / p.height for n, p in enumerate(document.pages, 1) if n in numbers
                    ]
                    seen = [image.width / image.height for image in images]
                    if len(seen) == len(shapes) and np.allclose(seen, shapes, rtol=0.01):
                        return images
            return self._painter(document, numbers)
        return []

    def snippet(self, id: str, page: int, boxes: Sequence[Sequence[float]]) -> Snippet:
        """The part of a page around some boxes, as far as they fit."""
        image = next(iter(self._page(id, page)), Image.new("RGB", _SNIPPET, "white"))
        pixels = np.array(boxes) * (image.size * 2)
        low, high = pixels[:, :2].min(axis=0), pixels[:, 2:].max(axis=0)
        line = min(pixels[0, 2:] - pixels[0, :2])
        context = min(45 * line, image.width / 2)
        width = min(max(high[0] - low[0] + 2 * line, context, 64), image.width)
        size = np.array([width, min(width * _SNIPPET[1] / _SNIPPET[0], image.height)])
        centre = (low + np.minimum(high, low + 0.8 * size)) / 2
        corner = np.clip(centre - size / 2, 0, image.size - size)
        part = image.crop((*corner, *(corner + size)))
        part.thumbnail(_SNIPPET)
        return Snippet(data_uri(part), ((pixels - np.tile(corner, 2)) / np.tile(size, 2)).tolist())
