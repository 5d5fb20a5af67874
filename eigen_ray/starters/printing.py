"""Drawing sample documents as a till would print and a scanner would see them."""

from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont


@dataclass(frozen=True)
class Line:
    """Text at the left edge, in the centre and at the right edge. Any may be empty."""

    left: str = ""
    centre: str = ""
    right: str = ""
    size: float = 1.0
    bold: bool = False


@dataclass(frozen=True)
class Sample:
    """A generated document, with its values as a label file gives them."""

    image: Image.Image
    fields: dict[str, Any]


def print_lines(lines: list[Line], rng: Random) -> Image.Image:
    """Lay lines out in a random size and spacing, then blur, grain and tilt the sheet."""
    size, leading = rng.randint(19, 24), rng.uniform(1.3, 1.6)
    fonts = [ImageFont.load_default(size * line.size) for line in lines]
    texts = [f"{line.left}{line.centre}{line.right}" for line in lines]
    widest = max(font.getlength(text) for font, text in zip(fonts, texts, strict=True))
    margin = rng.randint(20, 50)
    width = int(widest + rng.uniform(3, 7) * size) + 2 * margin
    height = int(sum(line.size for line in lines) * size * leading) + 2 * margin
    paper, ink = rng.randint(228, 255), rng.randint(10, 70)
    sheet = Image.new("L", (width, height), paper)

    draw, top = ImageDraw.Draw(sheet), float(margin)
    for line, font in zip(lines, fonts, strict=True):
        places = (line.left, margin, "la"), (line.centre, width / 2, "ma")
        for text, x, anchor in (*places, (line.right, width - margin, "ra")):
            draw.text((x, top), text, ink, font, anchor, stroke_width=0.4 * line.bold)
        top += line.size * size * leading

    sheet = sheet.resize((int(width * rng.uniform(0.85, 1.1)), height))
    sheet = sheet.rotate(rng.uniform(-1.5, 1.5), Image.Resampling.BICUBIC, True, fillcolor=paper)
    pixels = np.asarray(sheet.filter(ImageFilter.GaussianBlur(rng.uniform(0.2, 0.7))), float)
    grain = np.random.default_rng(rng.getrandbits(32)).normal(0, rng.uniform(1, 7), pixels.shape)
    return Image.fromarray((pixels + grain).clip(0, 255).astype(np.uint8))
