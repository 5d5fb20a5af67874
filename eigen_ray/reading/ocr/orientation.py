"""Reading a page whichever way up it lies."""

import numpy as np

from eigen_ray.document import Page
from eigen_ray.reading.ocr.engine import Engine, Pixels, Recognised

_LEGIBLE = 0.85
_CLEAR_GAIN = 0.08
_LEAST_SKEW = 0.3  # Degrees; less is noise in the boxes.


def read_page(engine: Engine, image: Pixels) -> Page:
    """OCR an image. Boxes refer to the image as given, even if it had to be turned to be read."""
    first = words = engine(image)
    turns, best = 0, _legibility(first, first)
    # Only a page that reads badly pays for more tries.
    for attempt in (1, 3, 2) if _mostly_tall(first) else (2, 1, 3):
        if not first.texts or best > _LEGIBLE:
            break
        turned = engine(np.ascontiguousarray(np.rot90(image, attempt)))
        if (legibility := _legibility(turned, first)) > best + _CLEAR_GAIN:
            words, turns, best = turned, attempt, legibility

    height, width = image.shape[:2]
    corners, size = words.corners, np.array([height, width] if turns % 2 else [width, height])
    for _ in range(turns):
        corners, size = np.stack([size[1] - corners[..., 1], corners[..., 0]], -1), size[::-1]
    return Page.from_units(
        width,
        height,
        words.texts,
        np.hstack([corners.min(axis=1), corners.max(axis=1)]),
        origin="ocr",
        confidence=words.confidence,
        angle=90 * turns + _skew(words),
    )


def _lengths(words: Recognised) -> np.ndarray:
    return np.array([len(text) for text in words.texts])


def _sides(words: Recognised) -> tuple[np.ndarray, np.ndarray]:
    """Each word's top edge and left edge, as vectors."""
    return words.corners[:, 1] - words.corners[:, 0], words.corners[:, 3] - words.corners[:, 0]


def _mostly_tall(words: Recognised) -> bool:
    width, height = (np.linalg.norm(side, axis=1) for side in _sides(words))
    return bool(height[height > 2 * width].sum() > width[width > height].sum())


def _legibility(words: Recognised, first: Recognised) -> float:
    """The mean confidence of characters, marked down for finding few or finding them sideways."""
    lengths = _lengths(words)
    mean = lengths @ words.confidence / max(lengths.sum(), _lengths(first).sum() / 2, 1)
    return float(mean / 2 if _mostly_tall(words) else mean)


def _skew(words: Recognised) -> float:
    """The median slope of the words, weighted by their length, in degrees clockwise."""
    if not words.texts:
        return 0.0
    x, y = _sides(words)[0].T
    skew = float(np.median(np.repeat(np.degrees(np.arctan2(y, x)), _lengths(words))))
    return round(skew, 2) if _LEAST_SKEW < abs(skew) < 30 else 0.0
