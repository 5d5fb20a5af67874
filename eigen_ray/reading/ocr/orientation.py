"""Reading a page whichever way up it lies."""

import numpy as np

from eigen_ray.document import Page
from eigen_ray.reading.ocr.engine import Engine, Pixels, Recognised

_LEGIBLE = 0.85
_LEAST_CONFIDENCE = 0.3
_LEAST_SKEW = 0.3  # Degrees; less is noise in the boxes.


def read_page(engine: Engine, image: Pixels) -> Page:
    """OCR an image. Boxes refer to the image as given, even if it had to be turned to be read."""
    attempts = {0: engine(image)}
    first = attempts[0]
    # Only a page that reads badly pays for more tries.
    for turns in (1, 3, 2) if _mostly_tall(first) else (2, 1, 3):
        if not first.texts or any(map(_reads_well, attempts.values())):
            break
        attempts[turns] = engine(np.ascontiguousarray(np.rot90(image, turns)))
    turns = max(attempts, key=lambda turn: _merit(attempts[turn]) * (1 if turn else 1.2))
    words = attempts[turns]

    height, width = image.shape[:2]
    corners, size = words.corners, np.array([height, width] if turns % 2 else [width, height])
    for _ in range(turns):
        corners, size = np.stack([size[1] - corners[..., 1], corners[..., 0]], -1), size[::-1]
    page = Page.from_units(
        width,
        height,
        words.texts,
        np.hstack([corners.min(axis=1), corners.max(axis=1)]),
        origin="ocr",
        confidence=words.confidence,
        angle=90 * turns + _skew(words),
    )
    return page.take(np.flatnonzero(page.confidence >= _LEAST_CONFIDENCE))


def _lengths(words: Recognised) -> np.ndarray:
    return np.array([len(text) for text in words.texts])


def _sides(words: Recognised) -> tuple[np.ndarray, np.ndarray]:
    """Each word's top edge and left edge, as vectors."""
    return words.corners[:, 1] - words.corners[:, 0], words.corners[:, 3] - words.corners[:, 0]


def _mostly_tall(words: Recognised) -> bool:
    width, height = (np.linalg.norm(side, axis=1) for side in _sides(words))
    return bool(height[height > 2 * width].sum() > width[width > height].sum())


def _merit(words: Recognised) -> float:
    """How much was read with confidence."""
    return float(_lengths(words) @ words.confidence**4)


def _reads_well(words: Recognised) -> bool:
    lengths = _lengths(words)
    return bool(lengths @ words.confidence > _LEGIBLE * lengths.sum()) and not _mostly_tall(words)


def _skew(words: Recognised) -> float:
    """The median slope of the words, weighted by their length, in degrees clockwise."""
    if not words.texts:
        return 0.0
    x, y = _sides(words)[0].T
    skew = float(np.median(np.repeat(np.degrees(np.arctan2(y, x)), _lengths(words))))
    return round(skew, 2) if _LEAST_SKEW < abs(skew) < 30 else 0.0
