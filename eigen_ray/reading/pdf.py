"""PDF pages: their text layer and their picture."""

from collections.abc import Iterator
from contextlib import closing
from itertools import repeat

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image

from eigen_ray.document import Floats, Page
from eigen_ray.errors import DocumentError
from eigen_ray.layout import runs
from eigen_ray.reading.limits import Limits

_MOST_PIXELS = 16e6
_WORD_GAP = 0.25  # In character heights.
_LINE_END_HYPHENS = {0x02: "-", 0xFFFE: "-", 0xAD: "-"}


def is_pdf(head: bytes) -> bool:
    return b"%PDF-" in head[:1024]


class PdfPage:
    def __init__(self, page: pdfium.PdfPage, limits: Limits) -> None:
        self._page, self._limits = page, limits
        self.width, self.height = page.get_size()

    def render(self, dpi: float = 200) -> Image.Image:
        scale = min(dpi / 72, (_MOST_PIXELS / (self.width * self.height)) ** 0.5)
        return self._page.render(scale=scale).to_pil().convert("RGB")

    def has_pictures(self) -> bool:
        # A form may hold some. Wrapping each object to look inside would cost as much as a render.
        page = self._page.raw
        objects = (raw.FPDFPage_GetObject(page, n) for n in range(raw.FPDFPage_CountObjects(page)))
        kinds = map(raw.FPDFPageObj_GetType, objects)
        return not {raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM}.isdisjoint(kinds)

    def text_layer(self) -> Page:
        with closing(self._page.get_textpage()) as text:
            count = text.count_chars()
            # No real page averages fifty characters a word.
            self._limits.check("words", count // 50)
            codes = map(raw.FPDFText_GetUnicode, repeat(text.raw), range(count))
            characters = [_LINE_END_HYPHENS.get(c) or chr(min(c, 0x10FFFF)) for c in codes]
            boxes = self._as_shown(_character_boxes(text, count))
            words = _words(characters, boxes, (self.width, self.height))
            angles = [raw.FPDFText_GetCharAngle(text, word.start) for word in words]
        corners = _enclosing(boxes, words)
        texts = [_joined(characters[word.start : word.stop]) for word in words]
        degrees = (np.degrees(angles).round().astype(int) + self._page.get_rotation()) % 360
        angle = float(np.bincount(degrees, minlength=1).argmax())
        return Page.from_units(
            self.width, self.height, texts, corners, origin="text layer", angle=angle
        )

    def _as_shown(self, boxes: Floats) -> Floats:
        """From PDF space to points from the top left of the cropped, rotated page."""
        left, bottom, right, top = self._page.get_bbox()
        x, y = boxes[:, ::2] - left, top - boxes[:, 1::2]
        width, height = right - left, top - bottom
        for _ in range(self._page.get_rotation() // 90):
            x, y, width, height = height - y, x, height, width
        return np.sort(np.stack([x, y], axis=2), axis=1).reshape(-1, 4)


def pdf_pages(data: bytes, limits: Limits) -> Iterator[PdfPage]:
    """Each page is valid until the next is asked for."""
    try:
        with closing(pdfium.PdfDocument(data)) as document:
            limits.check("pages", len(document))
            document.init_forms()
            for index in range(len(document)):
                if document.formenv:
                    # Flattening moves what was typed into form fields onto the page.
                    with closing(document[index]) as page:
                        raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
                with closing(document[index]) as page:
                    yield PdfPage(page, limits)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise DocumentError(
                "encrypted", "the PDF needs a password; save a copy without one"
            ) from None
        raise DocumentError("unreadable", f"a damaged or truncated PDF ({error})") from None


def _character_boxes(text: pdfium.PdfTextPage, count: int) -> Floats:
    rectangles = (raw.FS_RECTF * count)()
    handle = text.raw
    for index, rectangle in enumerate(rectangles):
        raw.FPDFText_GetLooseCharBox(handle, index, rectangle)
    return np.nan_to_num(np.frombuffer(rectangles, np.float32).reshape(-1, 4).astype(float))


def _words(characters: list[str], boxes: Floats, size: tuple[float, float]) -> list[range]:
    """Runs of characters with no space or gap between them, leaving out those cropped away."""
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    shown = ((centres >= 0) & (centres <= size)).all(axis=1)
    shown &= ~np.array(list(map(str.isspace, characters)), bool)
    gap = np.maximum(boxes[1:, :2] - boxes[:-1, 2:], boxes[:-1, :2] - boxes[1:, 2:]).max(axis=1)
    extent = (boxes[:, 2:] - boxes[:, :2]).max(axis=1)
    apart = np.r_[False, gap > _WORD_GAP * np.maximum(extent[1:], extent[:-1])][: len(shown)]
    groups = np.cumsum(apart | np.diff(shown, prepend=False))
    return [word for word in runs(groups) if shown[word.start]]


def _enclosing(boxes: Floats, words: list[range]) -> Floats:
    edges = np.array([(word.start, word.stop) for word in words], int).ravel()
    padded = np.pad(boxes, ((0, 1), (0, 0)))
    low, high = np.minimum.reduceat(padded[:, :2], edges), np.maximum.reduceat(padded[:, 2:], edges)
    return np.hstack([low, high])[::2]


def _joined(characters: list[str]) -> str:
    """PDFium gives characters beyond 16 bits as two halves, and broken fonts give lone halves."""
    return "".join(characters).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
