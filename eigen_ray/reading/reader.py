"""From the bytes of an image or a PDF to pages of words."""

import hashlib
from collections.abc import Container, Iterator
from functools import cached_property

import numpy as np
from PIL import Image

from eigen_ray.document import Page
from eigen_ray.errors import DocumentError
from eigen_ray.layout import Layout
from eigen_ray.reading.images import image_pages, is_image
from eigen_ray.reading.limits import Limits
from eigen_ray.reading.ocr import Engine, OcrSettings, read_page
from eigen_ray.reading.pdf import PdfPage, is_pdf, pdf_pages
from eigen_ray.reading.text_layer import is_confirmed, is_doubtful

_REVISION = 2  # Raise this whenever the same file would be read differently.


def reading_fingerprint(ocr: OcrSettings) -> str:
    return hashlib.sha256(f"{_REVISION} {ocr.fingerprint()}".encode()).hexdigest()


class Reader:
    """A file's contents, not its name, say what it is. The OCR engine loads when first needed."""

    def __init__(self, ocr: OcrSettings, limits: Limits) -> None:
        self._ocr, self._limits = ocr, limits

    def __call__(self, data: bytes) -> Iterator[Page]:
        if not data:
            raise DocumentError("empty", "the file has no contents")
        if _holds_pdf(data):
            pages = map(self._read_pdf_page, pdf_pages(data, self._limits))
        else:
            pages = map(self._recognise, image_pages(data, self._limits))
        for page in pages:
            self._limits.check("words", len(page))
            yield page.take(Layout(page).order)

    @cached_property
    def _engine(self) -> Engine:
        return self._ocr.load()

    def _recognise(self, image: Image.Image) -> Page:
        return read_page(self._engine, np.asarray(image))

    def _read_pdf_page(self, page: PdfPage) -> Page:
        layer = page.text_layer()
        self._limits.check("words", len(layer))
        if not is_doubtful(layer, page):
            return layer
        seen = self._recognise(page.render())
        return layer if is_confirmed(layer, seen) else seen


def page_pictures(data: bytes, limits: Limits, numbers: Container[int]) -> Iterator[Image.Image]:
    """Some pages, counted from 1, as a viewer shows them, which is what boxes refer to."""
    if _holds_pdf(data):
        return (p.render(130) for n, p in enumerate(pdf_pages(data, limits), 1) if n in numbers)
    return (image for n, image in enumerate(image_pages(data, limits), 1) if n in numbers)


def _holds_pdf(data: bytes) -> bool:
    return is_pdf(data) and not is_image(data[:32])
