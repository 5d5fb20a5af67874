"""Typed values tied to the words that print them."""

from dataclasses import dataclass
from functools import cached_property

from eigen_ray.document import Document
from eigen_ray.layout import Layout
from eigen_ray.schema import Kind
from eigen_ray.values.conventions import Conventions, conventions_of, learn_conventions, settle
from eigen_ray.values.kinds import find
from eigen_ray.values.match import Reading


@dataclass(frozen=True)
class Mention:
    """`page` counts from 0, and `words` are positions in that page's reading order."""

    page: int
    words: range
    text: str
    readings: tuple[Reading, ...]


class TypedDocument:
    """A document with its layout worked out, whose values are found once, on demand."""

    def __init__(
        self, document: Document, locale: str | None = None, learnt: Conventions | None = None
    ) -> None:
        self.document = document
        self.locale = locale
        self.layouts = [Layout(page) for page in document.pages]
        self._fallback = {**conventions_of(locale), **(learnt or {})}
        self._mentions: dict[tuple[Kind, int], list[Mention]] = {}

    def mentions_on(self, page: int, kind: Kind) -> list[Mention]:
        if (kind, page) not in self._mentions:
            layout = self.layouts[page]
            self._mentions[kind, page] = [
                Mention(
                    page,
                    layout.words_at(match.start, match.end),
                    layout.text[match.start : match.end].replace("\t", " "),
                    match.readings,
                )
                for match in find(kind, layout.text, self.locale)
            ]
        return self._mentions[kind, page]

    def mentions(self, kind: Kind) -> list[Mention]:
        return [m for page in range(len(self.layouts)) for m in self.mentions_on(page, kind)]

    @cached_property
    def conventions(self) -> Conventions:
        """What this document's own dates and amounts show."""
        return learn_conventions(
            m.readings for m in (*self.mentions("date"), *self.mentions("amount"))
        )

    def settle(self, mention: Mention) -> list[Reading]:
        """The readings left by the document's other values, then the labels, then the locale."""
        if len(mention.readings) == 1:
            return list(mention.readings)
        # A code such as 45-01-02 is too weak a sign that years come first.
        own = {key: held for key, held in self.conventions.items() if key != "short_year"}
        return settle(mention.readings, self._fallback | own)
