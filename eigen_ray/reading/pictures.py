"""Pages as pictures for people to look at."""

import base64
import io
from collections.abc import Callable, Container, Iterator
from functools import cache
from importlib.resources import files

from PIL import Image, ImageDraw, ImageFont

from eigen_ray.document import Document, Page
from eigen_ray.isolation import Isolated
from eigen_ray.reading.limits import Limits
from eigen_ray.reading.reader import page_pictures

_LARGEST = (1100, 2600)
_FONT = files("reportlab") / "fonts" / "Vera.ttf"

Subject = bytes | Document
"""An image or a PDF; or words alone, which are drawn where they stood."""


class Painter:
    """Draws in a child process, since a file that can crash a reader can crash this too."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self.child = Isolated(_painting, limits.memory)

    def __call__(self, subject: Subject, numbers: Container[int]) -> list[Image.Image]:
        """The pages whose numbers, from 1, are given."""
        return self.child((subject, numbers, self._limits), self._limits.deadline)


def data_uri(image: Image.Image) -> str:
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=70)
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"


def _painting() -> Callable[..., Iterator[Image.Image]]:
    return lambda request: _paint(*request)


def _paint(subject: Subject, numbers: Container[int], limits: Limits) -> Iterator[Image.Image]:
    if isinstance(subject, Document):
        yield from (_drawn(page) for n, page in enumerate(subject.pages, 1) if n in numbers)
        return
    for image in page_pictures(subject, limits, numbers):
        image.thumbnail(_LARGEST)
        yield image


def _drawn(page: Page) -> Image.Image:
    scale = min(_LARGEST[0] / page.width, _LARGEST[1] / page.height)
    size = max(round(page.width * scale), 1), max(round(page.height * scale), 1)
    image = Image.new("RGB", size, "white")
    draw, measure = ImageDraw.Draw(image), _font(100)
    for text, (left, top, right, bottom) in zip(page.texts, page.boxes * (size * 2), strict=True):
        text = " ".join(text[:200].split())
        fitting = min(bottom - top, 100 * (right - left) / max(measure.getlength(text), 1))
        draw.text((left, (top + bottom) / 2), text, "black", _font(max(int(fitting), 4)), "lm")
    return image


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(str(_FONT), size)
