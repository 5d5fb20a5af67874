"""Image files as a viewer shows them."""

import io
from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from eigen_ray.errors import DocumentError
from eigen_ray.reading.limits import Limits

FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "HEIF", "AVIF")
_SUBFILE_TYPE, _THUMBNAIL = 254, 1


def is_image(head: bytes) -> bool:
    """Whether a file's first bytes are an image's. BMP's mark, "BM", also starts plain notes."""
    _prepare_pillow()
    tests = (Image.OPEN[name][1] for name in FORMATS if name != "BMP" and name in Image.OPEN)
    return any(test(head) for test in tests if test)


def image_pages(data: bytes, limits: Limits) -> Iterator[Image.Image]:
    """Each page in RGB. Only a TIFF has several: other formats' frames are previews or motion."""
    _prepare_pillow()
    try:
        image = Image.open(io.BytesIO(data), formats=[f for f in FORMATS if f in Image.OPEN])
        count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        limits.check("pages", count)
        for frame in range(count):
            if count > 1:
                image.seek(frame)
                if image.getexif().get(_SUBFILE_TYPE, 0) & _THUMBNAIL:
                    continue
            limits.check("megapixels", image.width * image.height / 1e6)
            yield _as_shown(image)
    except UnidentifiedImageError:
        raise DocumentError(
            "unreadable", "not a PDF, JPEG, PNG, TIFF, WebP, BMP or HEIC file, or a damaged one"
        ) from None
    except (EOFError, OSError, SyntaxError, TypeError, ValueError) as error:
        raise DocumentError("unreadable", f"a damaged or truncated image ({error})") from None


def _prepare_pillow() -> None:
    Image.init()
    register_heif_opener()
    Image.MAX_IMAGE_PIXELS = None  # Limits.megapixels takes its place.


def _as_shown(image: Image.Image) -> Image.Image:
    across, down = image.info.get("dpi", (1, 1))
    if image.format == "TIFF" and 1.5 * down < across < 2.5 * down:  # A fax in standard mode.
        image = image.resize((image.width, round(image.height * across / down)))
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):  # Pillow would clip these to 8 bits, not scale them.
        levels = np.asarray(image, np.float32)
        image = Image.fromarray((levels * (255 / (levels.max() or 1))).round().astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")
