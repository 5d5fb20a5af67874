"""A label laid over the words of its document."""

from dataclasses import dataclass, field

import numpy as np

from eigen_ray.document import Indices, Mask
from eigen_ray.errors import EigenRayError
from eigen_ray.labels.label import Label, Span
from eigen_ray.labels.locating import Locator
from eigen_ray.labels.rows import place_rows
from eigen_ray.schema import Schema
from eigen_ray.values import Place, Reading, TypedDocument


@dataclass(frozen=True)
class Target:
    """One labelled value, with every place where it is printed."""

    field_class: int
    places: list[Place]


@dataclass
class Alignment:
    """`known` is false, by class, for a field that nobody looked for, or whose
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
    for table, columns in schema.tables.items():
        rows = label.tables.get(table)
        known += [rows is not None and all(name in row for row in rows) for name in columns]
    alignment = Alignment([len(layout) for layout in document.layouts], np.array([True, *known]))
    positions: list[Indices] = [np.argsort(layout.order) for layout in document.layouts]
    locator = Locator(document)

    def add(name: str, value: str, places: list[Place]) -> None:
        if places:
            alignment.targets.append(Target(schema.class_of(name), places))
        else:
            alignment.missing.append((name, value))
            alignment.known[schema.class_of(name)] = False

    for span in label.spans or ():
        place = _place_of(span, positions, label)
        alignment.targets.append(Target(schema.class_of(span.field), [place]))
    for name, values in label.fields.items():
        for value in values if name not in spanned else ():
            places, evidence = locator.locate(value, schema.fields[name].type)
            alignment.evidence += evidence
            add(name, value, places)
    for table, rows in label.tables.items():
        columns = schema.tables[table]
        cells = [{name: text for name in columns if (text := row.get(name))} for row in rows]
        printed = [{c: locator.locate_cell(row[c], columns[c].type) for c in row} for row in cells]
        for row, placed in zip(cells, place_rows(printed, document), strict=True):
            for name, value in row.items():
                add(f"{table}.{name}", value, [placed[name]] if name in placed else [])
    return alignment


def _place_of(span: Span, positions: list[Indices], label: Label) -> Place:
    if span.page > len(positions) or max(span.words) >= len(positions[span.page - 1]):
        raise EigenRayError(
            f"{label.place}: {label.id!r} has no word {max(span.words)} on page {span.page}. "
            "Spans count pages from 1 and words from 0, in the order that `read` gives them."
        )
    return Place(span.page - 1, tuple(np.unique(positions[span.page - 1][span.words]).tolist()))
