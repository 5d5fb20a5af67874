"""Guesses at a rule, each made from one labelled value."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

import numpy as np

from eigen_ray.layout import Layout
from eigen_ray.schema import Field
from eigen_ray.values import FREE_KINDS, Place

Form = Literal["after", "under", "column", "shape", "position"]

_LONGEST_CAPTION = 3  # Words.
_LINES_UP = 3


@dataclass(frozen=True, order=True)
class Proposal:
    """`clue` is a caption, a regular expression or a line of code, as the form needs."""

    form: Form
    clue: str


def propose(layout: Layout, place: Place, spec: Field, *, in_table: bool) -> Iterator[Proposal]:
    first = place.words[0]
    if in_table:
        if (heading := layout.heading[first]) >= 0:
            yield from (Proposal("column", c) for c in captions(_cell_up_to(layout, heading)))
        return
    before = [layout.texts[first][: place.start]]
    if not place.start and first and layout.line[first - 1] == layout.line[first]:
        before = _cell_up_to(layout, first - 1)
    yield from (Proposal("after", caption) for caption in captions(before))
    left, _, right, _ = layout.boxes.T
    up = layout.line[first] - layout.line
    over = (up > 0) & (up <= _LINES_UP) & (left < right[first]) & (right > left[first])
    if over.any():
        above = _cell_up_to(layout, np.flatnonzero(over)[-1])
        yield from (Proposal("under", caption) for caption in captions(above))
    if spec.many:
        return
    if spec.type not in FREE_KINDS:
        for end in ("first", "last"):
            yield Proposal("position", f"page.typed({spec.type!r}).{end}()")
    elif layout.line[first] == 0:
        yield Proposal("position", "page.top_lines(1).first()")
    if spec.type in FREE_KINDS and len(place.words) == 1 and re.search(r"\d", layout.texts[first]):
        yield Proposal("shape", shape_of(layout.texts[first][place.start :]))


def captions(texts: list[str]) -> list[str]:
    """The last one, two and three words of some text. With figures, it is someone's value.

    >>> captions(["Plus", "VAT", "20%:"]), captions(["12", "High", "Street"])
    (['vat', 'plus vat'], [])
    """
    text = re.sub(r"[\d.,]+ ?%", "", " ".join(texts).casefold())
    tokens = [] if re.search(r"\d", text) else re.findall(r"[^\W\d_]+|[#°]", text)
    tails = (tokens[-count:] for count in range(1, min(len(tokens), _LONGEST_CAPTION) + 1))
    return [" ".join(tail) for tail in tails if len("".join(tail)) > 1]


def shape_of(code: str) -> str:
    r"""A pattern for codes like this one, which keeps none of its letters or figures.

    >>> print(shape_of("INV-0042/b"))
    [A-Z]{3}\-\d{4}/[a-z]
    """

    def kind(character: str) -> str:
        if character.isdecimal():
            return r"\d"
        if character.isascii() and character.isalpha():
            return "[A-Z]" if character.isupper() else "[a-z]"
        return r"\w" if character.isalnum() else re.escape(character)

    counted = ((pattern, len(list(run))) for pattern, run in groupby(code, kind))
    return "".join(pattern + f"{{{count}}}" * (count > 1) for pattern, count in counted)


def _cell_up_to(layout: Layout, word: int) -> list[str]:
    return layout.texts[np.searchsorted(layout.cell, layout.cell[word]) : word + 1]
