"""The page as a rule sees it."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cached_property
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike
from rapidfuzz import fuzz, process

from eigen_ray.document import Floats, Mask
from eigen_ray.rules import captioned, geometry
from eigen_ray.rules.words import Words
from eigen_ray.schema import Kind
from eigen_ray.values import TypedDocument, plain

_TOKEN = re.compile(r"[^\W\d_]+|\d+|[#%@&°]")


class Page:
    """One upright page, with its words in reading order.

    Positions are in 0-1 of the printed area. Without anchors, a relation selects nothing.
    """

    def __init__(self, document: TypedDocument, index: int) -> None:
        self._document = document
        self._layout = document.layouts[index]
        self.number = index + 1
        self.is_first = index == 0
        self.is_last = index == len(document.layouts) - 1
        # Rules share helpers, and so ask the same questions many times.
        self._searches: dict[str | re.Pattern[str], Mask] = {}
        self._similarities: dict[tuple[tuple[str, ...], float], Floats] = {}
        self._known_stretches: dict[int, tuple[list[str], list[int]]] = {}

    @property
    def words(self) -> Words:
        return self._select(np.ones(len(self._layout), bool))

    @property
    def boxes(self) -> Floats:
        """(words, 4): left, top, right, bottom."""
        return self._layout.boxes.copy()

    # What words say

    def matching(self, pattern: str | re.Pattern[str]) -> Words:
        """Words that match a regular expression from end to end."""
        matches = re.compile(pattern).fullmatch
        return self._select(np.array([bool(matches(text)) for text in self._layout.texts], bool))

    def search(self, pattern: str | re.Pattern[str]) -> Words:
        """Words touched by a regular expression, which is searched for in each line."""
        if pattern not in self._searches:
            finditer = re.compile(pattern).finditer
            self._searches[pattern] = self._covering(
                self._layout.words_at(line.start() + hit.start(), line.start() + hit.end())
                for line in self._lines
                for hit in finditer(line[0])
                if hit[0]
            ).mask
        return self._select(self._searches[pattern].copy())

    def one_of(self, words: Iterable[str]) -> Words:
        """Words and phrases in a list, exactly but for case, accents and punctuation."""
        return self.phrase(*([words] if isinstance(words, str) else words), similarity=1)

    def phrase(self, *phrases: str, similarity: float = 0.85) -> Words:
        """Words that spell any of the phrases, ignoring case, accents and punctuation.

        The default `similarity` forgives about one wrong character in seven.
        """
        return self._select(self.similarity(*phrases, least=similarity) > 0)

    def similarity(self, *phrases: str, least: float = 0.7) -> Floats:
        """How well each word's best stretch spells any of the phrases: 0, or `least` to 1."""
        if (phrases, least) not in self._similarities:
            self._similarities[phrases, least] = self._similarity(phrases, least)
        return self._similarities[phrases, least].copy()

    def _similarity(self, phrases: Sequence[str], least: float) -> Floats:
        wanted = [_TOKEN.findall(plain(phrase)) for phrase in phrases]
        best = np.zeros(len(self._layout))
        for size in {len(tokens) for tokens in wanted if tokens}:
            targets = ["".join(tokens) for tokens in wanted if len(tokens) == size]
            # OCR joins and splits words. With a word more, a near match would take in a neighbour.
            for length in range(1, size + 2):
                texts, starts = self._stretches(length)
                scores = process.cdist(targets, texts, scorer=fuzz.ratio) / 100
                for target, hit in np.argwhere(scores >= (least if length <= size else 1)):
                    tokens, words = zip(
                        *self._tokens[starts[hit] : starts[hit] + length], strict=True
                    )
                    score, span = scores[target, hit], slice(words[0], words[-1] + 1)
                    # Or "sub total" would match all of `SUBTOTAL 9`, and swallow the value.
                    trimmed = ("".join(part) for part in (tokens[1:], tokens[:-1]))
                    if all(fuzz.ratio(targets[target], text) < 100 * score for text in trimmed):
                        best[span] = np.maximum(best[span], score)
        return best

    def typed(self, kind: Kind) -> Words:
        """Words that print a value of a type, such as "date" or "amount"."""
        mentions = self._document.mentions_on(self.number - 1, _known(kind))
        return self._covering(mention.place.words for mention in mentions)

    def largest(self, among: Words) -> Words:
        """The greatest amount among some words, wherever they print it."""
        mentions = self._document.mentions_on(self.number - 1, "amount")
        sizes = {
            mention.place.words: Decimal(self._document.settle(mention)[0].value)
            for mention in mentions
            if among.mask[list(mention.place.words)].all()
        }
        greatest = max(sizes.values(), default=None)
        return self._covering(words for words, size in sizes.items() if size == greatest)

    # Where words are

    def region(
        self, *, left: float = 0, top: float = 0, right: float = 1, bottom: float = 1
    ) -> Words:
        """Words whose centre lies in a rectangle."""
        centres = (self._layout.boxes[:, :2] + self._layout.boxes[:, 2:]) / 2
        x, y = centres.T
        return self._select((left <= x) & (x <= right) & (top <= y) & (y <= bottom))

    def where(self, chosen: ArrayLike) -> Words:
        """Words for which an array, such as one worked out from `boxes`, is true."""
        return self._select(np.broadcast_to(chosen, len(self._layout)).astype(bool))

    def top_lines(self, count: int) -> Words:
        return self._select(self._layout.line < count)

    def bottom_lines(self, count: int) -> Words:
        return self._select(self._layout.line >= self._layout.line_count - count)

    def right_of(self, anchors: Words) -> Words:
        """Words further along an anchor's line."""
        return self._select(geometry.after_on_line(self._layout, anchors.mask)) - anchors

    def left_of(self, anchors: Words) -> Words:
        return self._select(geometry.before_on_line(self._layout, anchors.mask)) - anchors

    def same_line(self, anchors: Words) -> Words:
        return anchors.lines() - anchors

    def below(self, anchors: Words, *, lines: int | None = None) -> Words:
        """Words under an anchor, overlapping it sideways, at most `lines` lines down."""
        return self._reach(anchors, 1, self._limit(lines))

    def above(self, anchors: Words, *, lines: int | None = None) -> Words:
        return self._reach(anchors, -self._limit(lines), -1)

    def same_column(self, anchors: Words) -> Words:
        return self.above(anchors) | self.below(anchors)

    def after(self, anchors: Words, *, lines: int | None = None) -> Words:
        """The whole of the lines that follow an anchor's line."""
        return self._reach(anchors, 1, self._limit(lines), margin=1)

    def before(self, anchors: Words, *, lines: int | None = None) -> Words:
        return self._reach(anchors, -self._limit(lines), -1, margin=1)

    def near(self, anchors: Words, *, lines: int = 1, across: float = 0.1) -> Words:
        """Words within some lines of an anchor, and within `across` of it sideways."""
        return self._reach(anchors, -lines, lines, margin=across)

    def value_after(self, captions: Words, kind: Kind = "text") -> Words:
        """The value that follows each caption on its line, with no other caption in between."""
        return self._covering(
            captioned.after(self._document, self.number - 1, captions.mask, _known(kind))
        )

    def value_under(self, captions: Words, kind: Kind = "text") -> Words:
        """The value in the nearest cell below each caption."""
        return self._covering(
            captioned.under(self._document, self.number - 1, captions.mask, _known(kind))
        )

    def column_under(self, headings: Words) -> Words:
        """The words further down that lie under a heading, rather than under its neighbours."""
        return self._select(geometry.in_column(self._layout, headings.mask))

    def between(self, starts: Words, ends: Words) -> Words:
        """Words after a start and before the next end, in reading order."""
        return self._select(geometry.between(starts.mask, ends.mask))

    def _reach(self, anchors: Words, first: int, last: int, margin: float = 0) -> Words:
        reached = geometry.in_reach(self._layout, anchors.mask, first, last, margin)
        return self._select(reached) - anchors

    def _limit(self, lines: int | None) -> int:
        return self._layout.line_count if lines is None else lines

    def _select(self, mask: Mask) -> Words:
        return Words(self._layout, mask)

    def _covering(self, spans: Iterable[Sequence[int]]) -> Words:
        mask = np.zeros(len(self._layout), bool)
        for span in spans:
            mask[list(span)] = True
        return self._select(mask)

    @cached_property
    def _lines(self) -> list[re.Match[str]]:
        return list(re.finditer(r".+", self._layout.text.replace("\t", " ")))

    @cached_property
    def _tokens(self) -> list[tuple[str, int]]:
        """Runs of letters or digits with their word, so that `Total:9.00` holds "total"."""
        texts = enumerate(self._layout.texts)
        return [(token, word) for word, text in texts for token in _TOKEN.findall(plain(text))]

    def _stretches(self, length: int) -> tuple[list[str], list[int]]:
        """Every run of `length` tokens within a line, joined, and where each starts."""
        if length not in self._known_stretches:
            line = self._layout.line.tolist()
            tokens, lines = [t for t, _ in self._tokens], [line[w] for _, w in self._tokens]
            starts = [n for n, end in enumerate(lines[length - 1 :]) if lines[n] == end]
            texts = ["".join(tokens[start : start + length]) for start in starts]
            self._known_stretches[length] = texts, starts
        return self._known_stretches[length]


def _known(kind: Kind) -> Kind:
    if kind not in get_args(Kind):
        raise ValueError(f"unknown type {kind!r}; choose from {', '.join(get_args(Kind))}")
    return kind
