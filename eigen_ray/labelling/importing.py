"""From boxes that a person drew to labels."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eigen_ray.document import Document
from eigen_ray.errors import EigenRayError
from eigen_ray.extraction.model import ModelCard
from eigen_ray.extraction.options import Option
from eigen_ray.extraction.rows import gather_rows
from eigen_ray.labelling.exports import MarkedPage, Region
from eigen_ray.schema import Kind, Schema
from eigen_ray.values import (
    FREE_KINDS,
    Conventions,
    Mention,
    Place,
    TypedDocument,
    comparable,
    parse,
)
from eigen_ray.values.match import Reading

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Mark:
    name: str
    mention: Mention
    region: Region


def labels_of(pages: Sequence[MarkedPage], card: ModelCard) -> Iterator[dict[str, Any]]:
    """Lines for a label file. With pages left out, a document's label has only what was marked."""
    by_id: dict[str, list[MarkedPage]] = defaultdict(list)
    for page in sorted(pages, key=lambda page: page.number):
        by_id[page.document].append(page)

    def typed(marked: Sequence[MarkedPage], learnt: Conventions) -> TypedDocument:
        document = Document(marked[0].document, "", tuple(each.page for each in marked))
        return TypedDocument(document, card.type.locale, learnt)

    everything = typed(pages, {})
    shown = {} if card.type.locale else everything.conventions
    for id, marked in sorted(by_id.items()):
        yield {"id": id, **_label(typed(marked, {**shown, **card.conventions}), marked, card.type)}


def _label(document: TypedDocument, marked: list[MarkedPage], schema: Schema) -> dict[str, Any]:
    whole, marks = len(marked) == marked[0].count, defaultdict(list)
    for index, page in enumerate(marked):
        for region in page.regions:
            mark = _mark(document, index, region, schema, f"{page.document}, page {page.number}")
            marks[mark.name].append(mark)
    if not whole:
        log.warning(
            "Some pages of %s were not submitted, so its label is partial.", marked[0].document
        )

    fields: dict[str, Any] = {}
    spans = []
    for name, spec in schema.fields.items():
        own = sorted(marks[name], key=lambda mark: mark.mention.place)
        values = [mark.mention.readings[0].value for mark in own]
        if spec.many and whole:
            fields[name] = values
            # Words such as "Yes" recur, so their values alone would not say which is meant.
            if spec.type in FREE_KINDS and all(mark.mention.place.words for mark in own):
                spans += [_span(document, name, mark.mention.place) for mark in own]
        elif not spec.many and (whole or values):
            if len({comparable(spec.type, value) for value in values}) > 1:
                raise EigenRayError(
                    f"{marked[0].document} has boxes with different values for {name}. "
                    "Keep one, or mark the field `many: true`."
                )
            fields[name] = values[0] if values else None
    tables = {name: _rows(document, name, marks, schema) for name in schema.tables if whole}
    parts = {"fields": fields, "tables": tables, "spans": spans}
    return {key: held for key, held in parts.items() if held}


def _mark(document: TypedDocument, page: int, region: Region, schema: Schema, where: str) -> _Mark:
    name = next(iter(region.rectanglelabels), "")
    if name not in schema.classes:
        raise EigenRayError(
            f"{where}: a box is labelled {name!r}. Choose from {', '.join(schema.classes)}."
        )
    layout, kind = document.layouts[page], schema.classes[name].type
    words = np.flatnonzero(np.isin(layout.order, region.words_on(layout.page)))
    mention = document.free_text(Place(page, tuple(words.tolist())), kind)
    typed = " ".join(region.text).strip()
    readings = parse(kind, typed or mention.text, schema.locale) if typed or mention.text else ()
    if not typed and not readings and len(words):
        readings = _part_of_words(document, mention.place, kind, region)
    if not readings:
        raise EigenRayError(
            f"{where}: the box for {name} holds no single {kind} that OCR could read. "
            "Move the box, or type the value as its correction."
        )
    reading, *others = document.settle(replace(mention, readings=readings))
    if others:
        raise EigenRayError(
            f"{where}: the {name} could be {reading.value} or {others[0].value}. "
            "Set `locale` in type.yaml, or type the value unambiguously as its correction."
        )
    return _Mark(
        name, replace(mention, text=reading.value, readings=(Reading(reading.value),)), region
    )


def _part_of_words(
    document: TypedDocument, place: Place, kind: Kind, region: Region
) -> tuple[Reading, ...]:
    """Of the values in one word, such as a range's dates, that under a box around part of it."""
    page = document.layouts[place.page].page
    left, _, right, _ = 100 * page.boxes[document.layouts[place.page].order[place.words[0]]]
    within = [m for m in document.mentions_on(place.page, kind) if m.place.words == place.words]
    if len(place.words) > 1 or not within or region.width > 0.75 * (right - left):
        return ()
    along = (region.x + region.width / 2 - left) / (right - left)
    return within[min(max(int(along * len(within)), 0), len(within) - 1)].readings


def _span(document: TypedDocument, name: str, place: Place) -> dict[str, Any]:
    words = document.layouts[place.page].order[list(place.words)]
    return {"field": name, "page": place.page + 1, "words": words.tolist()}


def _rows(
    document: TypedDocument, table: str, marks: dict[str, list[_Mark]], schema: Schema
) -> list[dict[str, str | None]]:
    """By the cells' row numbers if all have one, and otherwise by where they stand."""
    columns = schema.tables[table]
    cells = {column: marks[f"{table}.{column}"] for column in columns}
    every = [(column, mark) for column, own in cells.items() for mark in own]
    rows: dict[float, dict[str, list[Mention]]] = defaultdict(lambda: defaultdict(list))
    if all(mark.region.number for _, mark in every):
        for column, mark in sorted(every, key=lambda cell: cell[1].mention.place):
            rows[mark.region.number or 0][column].append(mark.mention)
    elif all(mark.mention.place.words for _, mark in every):
        options = {column: [Option(m.mention, 1) for m in own] for column, own in cells.items()}
        for number, row in enumerate(gather_rows(document, options, columns)):
            for column, mark in every:
                taken, place = row.cells.get(column), mark.mention.place
                if (
                    taken
                    and row.page == place.page
                    and set(place.words) <= set(taken.mention.place.words)
                ):
                    rows[number][column].append(mark.mention)
    placed = [(column, held) for row in rows.values() for column, held in row.items()]
    crowded = any(len(held) > 1 and columns[c].type not in FREE_KINDS for c, held in placed)
    if crowded or sum(len(held) for _, held in placed) != len(every):
        raise EigenRayError(
            f"{document.document.id}: the cells of {table} do not fall into rows. "
            "Give each box the number of its row."
        )
    return [
        {
            c: " ".join(m.text for m in sorted(row[c], key=lambda m: m.place)) or None
            for c in columns
        }
        for _, row in sorted(rows.items())
    ]
