"""Finding labelled values among a document's words."""

import re
import unicodedata
from bisect import bisect
from dataclasses import dataclass, field
from itertools import accumulate

import numpy as np
from rapidfuzz import fuzz

from eigen_ray.document import Indices, Mask
from eigen_ray.errors import EigenRayError
from eigen_ray.labels.label import Label, Span
from eigen_ray.layout import Layout
from eigen_ray.schema import Kind, Schema
from eigen_ray.values import FREE_KINDS, Reading, TypedDocument, comparable

_LEAST_SIMILARITY = 80
_SHORTEST_FUZZY = 5
_LOOKALIKES = str.maketrans("oilsb", "01158")


@dataclass(frozen=True)
class Place:
    """`page` counts from 0, and `words` are positions in that page's reading order."""

    page: int
    words: tuple[int, ...]


@dataclass(frozen=True)
class Target:
    """One labelled value, with every place where it is printed."""

    field_class: int
    places: list[Place]


@dataclass
class Alignment:
    """A label laid over its document.

    `known` has an entry for each class: it is false for a field that nobody looked for, or whose
    value is in `missing`. `evidence` holds the readings that the label shows to be right.
    """

    page_sizes: list[int]
    known: Mask
    targets: list[Target] = field(default_factory=list)
    missing: list[tuple[str, str]] = field(default_factory=list)
    evidence: list[list[Reading]] = field(default_factory=list)

    def flat(self, place: Place) -> Indices:
        """A place's words, counted through the whole document."""
        return sum(self.page_sizes[: place.page]) + np.array(place.words)

    def possible_classes(self) -> list[Mask]:
        """For each page, (words, classes): what the label allows each word to be.

        A value printed twice may be meant at either place, so both allow "no field" too.
        """
        open_classes = ~self.known | (np.arange(len(self.known)) == 0)
        pages = [np.tile(open_classes, (size, 1)) for size in self.page_sizes]
        for target in self.targets:
            for place in target.places:
                pages[place.page][place.words, target.field_class] = True
                if len(target.places) == 1:
                    pages[place.page][place.words, 0] = False
        return pages


def align(label: Label, document: TypedDocument, schema: Schema) -> Alignment:
    """Locate a label's values by their type, and its spans by their word numbers."""
    spanned = {span.field for span in label.spans or ()}
    # Spans alone are a complete marking of the document.
    complete = label.spans is not None and not label.fields
    known = [complete or name in label.fields or name in spanned for name in schema.fields]
    alignment = Alignment([len(layout) for layout in document.layouts], np.array([True, *known]))
    positions: list[Indices] = [np.argsort(layout.order) for layout in document.layouts]

    for span in label.spans or ():
        place = _place_of(span, positions, label)
        alignment.targets.append(Target(schema.class_of(span.field), [place]))
    for name, values in label.fields.items():
        for value in values if name not in spanned else ():
            places, evidence = _locate(value, schema.fields[name].type, document)
            alignment.evidence += evidence
            if places:
                alignment.targets.append(Target(schema.class_of(name), places))
            else:
                alignment.missing.append((name, value))
                alignment.known[schema.class_of(name)] = False
    return alignment


def _place_of(span: Span, positions: list[Indices], label: Label) -> Place:
    if span.page > len(positions) or max(span.words) >= len(positions[span.page - 1]):
        raise EigenRayError(
            f"{label.place}: {label.id!r} has no word {max(span.words)} on page {span.page}. "
            "Spans count pages from 1 and words from 0, in the order that `read` gives them."
        )
    return Place(span.page - 1, tuple(np.unique(positions[span.page - 1][span.words]).tolist()))


def _locate(
    value: str, kind: Kind, document: TypedDocument
) -> tuple[list[Place], list[list[Reading]]]:
    wanted = comparable(kind, value)
    hits = [
        (mention, right)
        for mention in (document.mentions(kind) if kind not in ("text", "address") else ())
        if (right := [r for r in mention.readings if comparable(kind, r.value) == wanted])
    ]
    if kind == "amount":
        # A total of 5.00 is not the quantity 5, if it is also printed as money.
        hits = [hit for hit in hits if not hit[0].text.isdecimal()] or hits
    places = list(dict.fromkeys(Place(m.page, tuple(m.words)) for m, _ in hits))
    if not places and kind in FREE_KINDS:
        places = _locate_text(value, document.layouts, forgiving=kind != "identifier")
    return places, [right for _, right in hits]


def _locate_text(value: str, layouts: list[Layout], *, forgiving: bool) -> list[Place]:
    """Every run of words that spells the value; failing that, the one that comes closest."""
    needle = _skeleton(value)
    if not needle:
        return []
    exact, close = [], []
    for page, layout in enumerate(layouts):
        pieces = [_skeleton(text) for text in layout.texts]
        text = "".join(pieces)
        edges = [0, *accumulate(map(len, pieces))]
        for hit in re.finditer(f"(?={re.escape(needle)})", text):
            end = hit.start() + len(needle)
            words = range(bisect(edges, hit.start()) - 1, bisect(edges, end - 1))
            if edges[words.start] == hit.start() and edges[words.stop] == end:
                exact.append(Place(page, tuple(words)))
        if forgiving and not exact and text and len(needle) >= _SHORTEST_FUZZY:
            score, words = _closest_run(needle, text, edges)
            if score >= _LEAST_SIMILARITY:
                close.append((score, Place(page, tuple(words))))
    return exact or [place for _, place in sorted(close, key=lambda pair: -pair[0])[:1]]


def _closest_run(needle: str, text: str, edges: list[int]) -> tuple[float, range]:
    """Align characters, then move each end to the word boundary that fits best."""
    rough = fuzz.partial_ratio_alignment(needle, text)
    assert rough is not None, "there is no cutoff"
    first, last = bisect(edges, rough.dest_start) - 1, bisect(edges, rough.dest_end - 1)
    options = [
        (fuzz.ratio(needle, text[edges[start] : edges[stop]]), range(start, stop))
        for start in range(max(first - 2, 0), first + 3)
        for stop in range(max(last - 2, start + 1), min(last + 3, len(edges)))
    ]
    return max(options, key=lambda option: (option[0], -len(option[1])), default=(0, range(0)))


def _skeleton(text: str) -> str:
    """Letters and digits alone, with the ones that OCR confuses made alike."""
    letters = filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold()))
    return "".join(letters).translate(_LOOKALIKES)
