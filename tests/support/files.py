"""Images and PDFs of a small receipt."""

import io
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from reportlab.pdfgen.canvas import Canvas

FONT = Path(find_spec("matplotlib").origin).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf"
LINES = ["Corner Shop Limited", "Date 25/12/2018", "Bread and butter 4.10", "Total 19.08"]
WORDS = " ".join(LINES).split()


def picture(lines=LINES, size=24, width=None):
    """A tab in a line sends the rest to the right half of the page."""
    width = width or 16 * size
    image = Image.new("RGB", (width, int(size * (1.7 * len(lines) + 2))), "white")
    draw, font = ImageDraw.Draw(image), ImageFont.truetype(FONT, size)
    for row, line in enumerate(lines):
        cells = line.split("\t")
        for column, cell in enumerate(cells):
            place = size + column * width / len(cells), size * (1 + 1.7 * row)
            draw.text(place, cell, "black", font)
    return image


def encoded(image, format="PNG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def pdf(*pages, **options):
    """Each page is a function that draws on a canvas of 300 by 200 points."""
    file = io.BytesIO()
    canvas = Canvas(file, (300, 200), invariant=True, **options)
    for draw in pages or [write_lines]:
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def write_lines(canvas, lines=LINES):
    for row, line in enumerate(lines):
        canvas.drawString(60, 150 - 22 * row, line)


def raw_pdf(page, *others):
    """A PDF of one page from its objects' source. The page is object 3."""
    head = ["<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Kids[3 0 R]/Count 1>>"]
    page = f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 200]{page}>>"
    body = "".join(f"{n} 0 obj\n{o}\nendobj\n" for n, o in enumerate([*head, page, *others], 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()


def stream(content, keys=""):
    return f"<<{keys}/Length {len(content)}>>\nstream\n{content}\nendstream"


def endless_pdf():
    """Each form draws the next ten times, twelve deep."""
    form = "/Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</F {} 0 R>>>>"
    forms = [stream("/F Do " * 10, form.format(number + 1)) for number in range(5, 17)]
    return raw_pdf("/Contents 4 0 R/Resources<</XObject<</F 5 0 R>>>>", stream("/F Do"), *forms)


def ink_share(page, image):
    """The share of an image's ink inside the page's boxes; none if any box lacks ink."""
    ink = np.asarray(image.convert("L")) < 128
    inside = np.zeros_like(ink)
    for left, top, right, bottom in (page.boxes * np.tile(image.size, 2)).round().astype(int):
        if not ink[top:bottom, left:right].any():
            return 0
        inside[max(top - 1, 0) : bottom + 1, max(left - 1, 0) : right + 1] = True
    return (ink & inside).sum() / ink.sum()
