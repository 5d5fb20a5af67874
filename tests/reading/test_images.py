import numpy as np
import pytest
from PIL import Image, ImageOps
from pillow_heif import register_heif_opener

from eigen_ray import Limits
from eigen_ray.errors import DocumentError
from eigen_ray.reading.images import image_pages
from tests.support.files import LINES, WORDS, encoded, ink_share, picture

register_heif_opener()
T = Image.Transpose
UNDONE_BY_EXIF = {
    2: T.FLIP_LEFT_RIGHT,
    3: T.ROTATE_180,
    4: T.FLIP_TOP_BOTTOM,
    5: T.TRANSPOSE,
    6: T.ROTATE_90,
    7: T.TRANSVERSE,
    8: T.ROTATE_270,
}


def transparent(image):
    ink = Image.new("RGBA", image.size, "black")
    ink.putalpha(ImageOps.invert(image.convert("L")))
    return ink


def sixteen_bit(image):
    # The ink is dark grey, which clipping to 8 bits would turn white.
    return Image.fromarray(np.asarray(image.convert("L"), np.uint16) * 200 + 10_000)


@pytest.mark.parametrize(
    ("format", "convert"),
    [
        *((format, "RGB") for format in ["JPEG", "PNG", "TIFF", "WEBP", "BMP", "HEIF"]),
        ("JPEG", "CMYK"),
        ("TIFF", lambda image: image.convert("1", dither=None)),
        ("PNG", "P"),
        ("PNG", sixteen_bit),
        ("TIFF", sixteen_bit),
        ("PNG", transparent),
    ],
)
def test_every_format_and_mode_gives_the_same_words(reader, format, convert):
    image = convert(picture()) if callable(convert) else picture().convert(convert)
    (page,) = reader(encoded(image, format))
    assert list(page.texts) == WORDS


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_is_read_as_a_viewer_shows_it(reader, orientation):
    upright, exif = picture(), Image.Exif()
    exif[0x0112] = orientation
    stored = upright.transpose(UNDONE_BY_EXIF[orientation]) if orientation > 1 else upright
    (page,) = reader(encoded(stored, "JPEG", exif=exif))
    assert list(page.texts) == WORDS
    assert ink_share(page, upright) > 0.97


@pytest.mark.parametrize("degrees", [90, 180, 270, 4, -6, 93])
def test_a_turned_scan_gives_the_same_words_with_boxes_on_the_original(reader, degrees):
    lines = [*LINES, "Cash\t20.00", "Change\t0.92"]
    scan = picture(lines, width=700).rotate(
        degrees, Image.Resampling.BICUBIC, True, fillcolor="white"
    )
    (page,) = reader(encoded(scan))
    assert list(page.texts) == " ".join(lines).split()
    assert ink_share(page, scan) > 0.97


def test_every_frame_of_a_tiff_is_a_page(reader):
    others = [Image.new("RGB", (200, 200), "white"), picture(["Last page"])]
    pages = reader(encoded(picture(), "TIFF", save_all=True, append_images=others))
    assert [list(page.texts) for page in pages] == [WORDS, [], ["Last", "page"]]


@pytest.mark.slow
def test_a_very_long_receipt_is_read_to_its_end(reader):
    lines = [f"Item {number}" if number % 5 == 0 else "" for number in range(1, 401)]
    (page,) = reader(encoded(picture(lines, size=20, width=400)))
    assert "".join(page.texts) == "".join(lines).replace(" ", "")


@pytest.mark.slow
def test_six_point_print_on_a_600_dpi_scan_is_read(reader):
    sheet = Image.new("L", (4960, 7016), "white")
    sheet.paste(picture(size=50), (1500, 3000))
    (page,) = reader(encoded(sheet, "JPEG"))
    assert list(page.texts) == WORDS


def test_a_lone_one_and_special_characters_are_kept(reader):
    lines = ["Käse\t1\t4,50 €", "Straße\t1\t₹ 250", "Café\t2\t≤ 5 µg"]
    (page,) = reader(encoded(picture(lines, width=700)))
    assert page.texts.count("1") == 2
    read = "".join(page.texts).replace("μ", "µ")  # The micro sign and Greek mu look the same.
    assert [character for character in "äßéµ≤€₹" if character not in read] == []


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"Dear colleague,", "unreadable"),
        (encoded(picture(), "JPEG")[:2000], "unreadable"),
        (encoded(picture())[:2000], "unreadable"),
    ],
    ids=["empty", "text", "half a JPEG", "half a PNG"],
)
def test_a_bad_file_names_its_cause(reader, data, reason):
    with pytest.raises(DocumentError, match=f"^{reason}: "):
        list(reader(data))


def test_too_many_pixels_are_refused_from_the_header_alone():
    header = encoded(Image.new("1", (20_000, 20_000)))[:100]
    with pytest.raises(DocumentError, match="400 megapixels against a limit of 250"):
        next(image_pages(header, Limits()))
