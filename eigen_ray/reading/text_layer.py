"""Whether a PDF page's text layer says what the page shows.

Cheap signs raise a doubt, and OCR then settles it. A false alarm costs only time.
"""

import re
import unicodedata
from collections import Counter

import numpy as np

from eigen_ray.document import Page
from eigen_ray.reading.pdf import PdfPage

_FEW_WORDS = 30
_INK_DPI = 50
_EDGE_CONTRAST = 48


def is_doubtful(layer: Page, page: PdfPage) -> bool:
    if not reads_like_language(" ".join(layer.texts)):
        return True
    return (len(layer) < _FEW_WORDS or page.has_pictures()) and _unexplained_ink(layer, page) > 0.5


def reads_like_language(text: str) -> bool:
    """False for what a wrong font map gives, and for scripts other than Latin.

    >>> reads_like_language("Total due 9.00"), reads_like_language("7RWDO GXH 4!33")
    (True, False)
    """
    counts = Counter(unicodedata.normalize("NFKD", text.casefold()))
    for character in [c for c in counts if c.isspace() or unicodedata.combining(c)]:
        del counts[character]
    broken = sum(n for c, n in counts.items() if unicodedata.category(c)[0] == "C" or c == "\ufffd")
    letters = sum(n for c, n in counts.items() if c.isalpha())
    # These make up two thirds of European text, and a third of scrambled letters.
    common = sum(counts[letter] for letter in "etaoinsrl")
    vowels = sum(counts[letter] for letter in "aeiou")
    return (
        broken <= 0.02 * counts.total()
        and letters > 0.15 * counts.total()
        and common > 0.5 * letters
        and vowels > 0.26 * letters
    )


def _unexplained_ink(layer: Page, page: PdfPage) -> float:
    """The share of sharp edges on the page that lie outside every word's box."""
    grey = np.asarray(page.render(_INK_DPI).convert("L"), np.int16)
    # Only marks that change both across and down count, which leaves ruled lines out.
    across, down = (abs(np.diff(grey, axis=axis)) > _EDGE_CONTRAST for axis in (1, 0))
    edges = across[1:] & down[:, 1:]
    total = edges.sum()
    for left, top, right, bottom in (layer.boxes * np.tile(grey.shape[::-1], 2)).astype(int):
        edges[max(top - 2, 0) : bottom + 2, max(left - 2, 0) : right + 2] = False
    return float(edges.sum() / max(total, 1))


def is_confirmed(layer: Page, seen: Page) -> bool:
    """Whether the layer holds most of what OCR is sure of. It does if OCR cannot read the page."""
    sure = [text for text, c in zip(seen.texts, seen.confidence, strict=True) if c > 0.9]
    expected, held = _triples(sure), _triples(list(layer.texts))
    if not held or not expected:
        return bool(held)
    illegible = sum(map(len, sure)) < 0.5 * sum(map(len, seen.texts))
    if illegible and 2 * len(layer) > len(seen):
        return True
    return (expected & held).total() >= 0.7 * expected.total()


def _triples(words: list[str]) -> Counter[str]:
    """Runs of three characters, which forgive the odd misread or lost space."""
    return Counter(triple for w in words for triple in re.findall(r"(?=(\w{3}))", w.casefold()))
