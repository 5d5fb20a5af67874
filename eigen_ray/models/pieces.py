"""From a page to the sequences that a tagger reads, and from its tags back to words.

Tag 0 is "no field"; class c has the tags 2c - 1, which begins a value, and 2c, which continues it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from tokenizers import Tokenizer

from eigen_ray.document import Floats, Indices, Mask
from eigen_ray.layout import Layout
from eigen_ray.models.windows import NO_PIECE, Encoded, Window, cut_windows

_MOST_PIECES = 4  # The rest of a long code or number says little, and costs as much.

PageTags = tuple[Floats, Floats]
"""Two (words, classes) arrays: P(class), and P(a value begins here | class)."""


@dataclass(frozen=True)
class Vocabulary:
    """`start`, `end` and `unknown` are ids. Boxes lie on an integer `grid`, if there is one."""

    tokenizer: Tokenizer
    start: int
    end: int
    unknown: int
    window_size: int
    grid: int | None

    def encode(self, layout: Layout) -> tuple[Encoded, list[Window]]:
        pieces = np.full((len(layout), _MOST_PIECES), NO_PIECE, np.int32)
        pieces[:, 0] = self.unknown  # For words that the tokenizer discards.
        encodings = self.tokenizer.encode_batch(
            [[text] for text in layout.texts], is_pretokenized=True, add_special_tokens=False
        )
        for row, encoding in zip(pieces, encodings, strict=True):
            ids = encoding.ids[:_MOST_PIECES]
            row[: len(ids)] = ids
        encoded = Encoded(pieces, layout.boxes.astype(np.float32))
        return encoded, cut_windows(encoded.lengths, self.window_size)

    def sequence(self, window: Encoded) -> tuple[Indices, np.ndarray, Mask]:
        """Piece ids between the start and end markers, their boxes, and which begin a word."""
        word, piece = np.nonzero(window.pieces != NO_PIECE)
        ids = np.r_[self.start, window.pieces[word, piece], self.end].astype(np.int64)
        boxes = np.vstack([[0] * 4, window.boxes[word].clip(0, 1), [1] * 4]).astype(np.float32)
        if self.grid:
            boxes = (boxes * self.grid).round().astype(np.int64)
        return ids, boxes, np.r_[False, piece == 0, False]

    def tag(
        self, layouts: Sequence[Layout], score: Callable[[list[Encoded]], Floats], tags: int
    ) -> list[PageTags]:
        """`score` gives log probabilities (words, tags) for windows, end to end."""
        pages = [np.zeros((len(layout), tags)) for layout in layouts]
        cuts = [
            (page, encoded[window.words], window)
            for page, (encoded, windows) in zip(pages, map(self.encode, layouts), strict=True)
            for window in windows
        ]
        cuts.sort(key=lambda cut: cut[1].lengths.sum())  # So that batches need little padding.
        scores, done = score([words for _, words, _ in cuts]) if cuts else np.zeros(0), 0
        for page, words, window in cuts:
            first = done + window.owned.start - window.words.start
            page[window.owned] = scores[first : first + window.owned.stop - window.owned.start]
            done += len(words.pieces)
        return list(map(_by_class, pages))


def _by_class(tags: Floats) -> PageTags:
    begins = np.c_[tags[:, :1], tags[:, 1::2]]
    classes = np.c_[tags[:, :1], np.logaddexp(tags[:, 1::2], tags[:, 2::2])]
    return np.exp(classes), np.exp(begins - classes)
