import io

import numpy as np
import pypdfium2 as pdfium
import pytest
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics, ttfonts

from eigen_ray import Limits, OcrSettings
from eigen_ray.errors import DocumentError
from eigen_ray.reading.reader import Reader, page_pictures
from tests.support.files import (
    FONT,
    LINES,
    WORDS,
    ink_share,
    pdf,
    picture,
    raw_pdf,
    stream,
    write_lines,
)


def scan(canvas):
    canvas.drawImage(ImageReader(picture(size=36)), 10, 30, 280, 154)


def stamped_scan(canvas):
    scan(canvas)
    canvas.setFontSize(7)
    canvas.drawString(10, 10, "Received in the post room")


def searchable_scan(canvas):
    scan(canvas)
    text = canvas.beginText(28, 152)
    text.setFont("Helvetica", 19, leading=30)
    text.setTextRenderMode(3)
    text.textLines(LINES)
    canvas.drawText(text)


def test_a_digital_pdf_needs_no_ocr(tmp_path):
    without_ocr = Reader(OcrSettings(engine="doctr", weights=tmp_path / "absent"), Limits())
    (page,) = without_ocr(pdf())
    assert (list(page.texts), page.origin) == (WORDS, "text layer")


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("crop", [None, (40, 50, 250, 180)])
def test_ink_lies_inside_the_boxes_of_a_rotated_and_cropped_page(reader, rotation, crop):
    document, file = pdfium.PdfDocument(pdf()), io.BytesIO()
    document[0].set_rotation(rotation)
    if crop:
        document[0].set_cropbox(*crop)
    document.save(file)
    (page,), (image,) = reader(file.getvalue()), page_pictures(file.getvalue(), Limits(), [1])
    assert (list(page.texts), page.origin) == (WORDS, "text layer")
    assert ink_share(page, image) == 1


@pytest.mark.parametrize("degrees", [90, 270])
def test_text_that_is_itself_turned_is_read_in_order(reader, degrees):
    def sideways(canvas):
        canvas.translate(150, 100)
        canvas.rotate(degrees)
        canvas.translate(-120, -110)
        write_lines(canvas)

    (page,) = reader(pdf(sideways))
    assert list(page.texts) == WORDS


def test_words_that_are_cropped_away_are_not_read(reader):
    (page,) = reader(pdf(cropBox=(0, 98, 300, 200)))
    assert list(page.texts) == WORDS[:-2]


def test_each_page_is_read_the_way_that_it_needs(reader):
    pages = list(reader(pdf(write_lines, scan, stamped_scan, searchable_scan, lambda _: None)))
    assert [page.origin for page in pages[:4]] == ["text layer", "ocr", "ocr", "text layer"]
    assert [list(page.texts[: len(WORDS)]) for page in pages] == [WORDS] * 4 + [[]]


@pytest.mark.parametrize(
    "garble",
    [
        lambda code: code + 3,
        lambda code: code - 29,
        lambda code: 0xE000 + code,
        lambda code: 0x4E00 + code,
        lambda code: 97 + (code * 7) % 26,
    ],
    ids=["shifted", "symbols", "private use", "ideographs", "scrambled letters"],
)
def test_ocr_takes_over_from_a_text_layer_of_garbage(reader, garble):
    pairs = "".join(f"<{code:02x}><{garble(code):04x}>" for code in range(65, 123))
    cmap = f"1 begincodespacerange <00><ff> endcodespacerange 58 beginbfchar {pairs} endbfchar"
    text = "BT /F 14 Tf 22 TL 60 170 Td " + "".join(f"({line})'" for line in LINES) + " ET"
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/ToUnicode 5 0 R>>"
    data = raw_pdf(f"/Contents 4 0 R/Resources<</Font<</F {font}>>>>", stream(text), stream(cmap))
    (page,) = reader(data)
    assert (list(page.texts), page.origin) == (WORDS, "ocr")


@pytest.mark.parametrize("line", ["Käse Straße café 1 µg ≤ € ₹", "Итого к оплате сегодня"])
def test_special_characters_and_scripts_that_ocr_cannot_read_are_kept(reader, line):
    pdfmetrics.registerFont(ttfonts.TTFont("DejaVu", FONT))
    (page,) = reader(
        pdf(lambda canvas: (canvas.setFont("DejaVu", 12), write_lines(canvas, [line])))
    )
    assert list(page.texts) == line.split()


@pytest.mark.parametrize("drawn", [True, False], ids=["with appearance", "value only"])
def test_filled_form_fields_are_read(reader, drawn):
    def form(canvas):
        canvas.drawString(20, 150, "Patient name")
        canvas.acroForm.textfield(value="Tansy Reed", x=110, y=143, height=20, borderWidth=0)

    data = pdf(form) if drawn else pdf(form).replace(b"/AP <<", b"/XX <<")
    (page,) = reader(data)
    assert (page.texts, page.origin) == (("Patient", "name", "Tansy", "Reed"), "text layer")
    assert np.all(page.boxes[2:, 0] > 109 / 300)


@pytest.mark.parametrize(
    ("data", "complaint"),
    [(pdf(encrypt="secret"), "^encrypted: .*password"), (pdf()[:400], "^unreadable: .*truncated")],
    ids=["encrypted", "truncated"],
)
def test_a_bad_pdf_names_its_cause(reader, data, complaint):
    with pytest.raises(DocumentError, match=complaint):
        list(reader(data))


@pytest.mark.parametrize("limit", [{"pages": 2}, {"words": 5}])
def test_a_pdf_past_a_limit_is_refused_before_any_page_is_given(limit):
    pages = Reader(OcrSettings(), Limits(**limit))(pdf(*[write_lines] * 3))
    with pytest.raises(DocumentError, match=f"^too large: .*--max-{next(iter(limit))}"):
        next(pages)
