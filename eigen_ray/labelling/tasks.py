"""What Label Studio is given: a configuration, and a task for each page.

A task carries its page's picture and words, so the server needs no files and an export needs
nothing beside it. JSON-MIN would lose the page of each box if a task had several.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

from PIL import Image

from eigen_ray.document import Document
from eigen_ray.reading.pictures import data_uri
from eigen_ray.reading.wordfile import format_words
from eigen_ray.record import Record, Value
from eigen_ray.reports.rendering import colours_of
from eigen_ray.schema import Schema

FORMAT = 1
IMAGE, LABEL, CORRECTION, ROW = "image", "label", "correction", "row"


def configuration(schema: Schema) -> str:
    view = ElementTree.Element("View")
    add, target = ElementTree.SubElement, {"toName": IMAGE}
    add(view, "Header", value="$title", size="5")
    labels = add(view, "RectangleLabels", target, name=LABEL, opacity="0.15")
    for name, colour in colours_of(schema).items():
        add(labels, "Label", value=name, background=colour)
    selected = add(view, "View", visibleWhen="region-selected")
    each = target | {"perRegion": "true"}
    hint = "Only if the words are misread: type the value, and press Enter"
    add(
        selected,
        "TextArea",
        each,
        name=CORRECTION,
        placeholder=hint,
        maxSubmissions="1",
        rows="1",
        editable="true",
    )
    if schema.tables:
        add(selected, "Header", value="Row, for a table's cell", size="6")
        add(selected, "Number", each, name=ROW, min="1")
    add(view, "Image", name=IMAGE, value=f"${IMAGE}", zoom="true", zoomControl="true")
    ElementTree.indent(view)
    return ElementTree.tostring(view, "unicode") + "\n"


def tasks_of(
    document: Document, record: Record, pictures: Sequence[Image.Image], schema: Schema
) -> Iterator[dict[str, Any]]:
    marked: list[tuple[str, Value, int | None]] = [
        (name, value, None) for name in schema.fields for value in record.values(name)
    ]
    marked += [
        (f"{table}.{column}", cell, number)
        for table, rows in record.tables.items()
        for number, row in enumerate(rows, 1)
        for column, cell in row.items()
        if cell
    ]
    count = len(document.pages)
    for page, (words, picture) in enumerate(zip(document.pages, pictures, strict=True), 1):
        data = {
            "title": f"{document.id}, page {page} of {count}",
            IMAGE: data_uri(picture),
            "document": document.id,
            "page": page,
            "pages": count,
            "words": format_words(replace(document, source="", pages=(words,))),
            "format": FORMAT,
        }
        results = [
            result
            for number, (name, value, row) in enumerate(marked)
            if value.page == page
            for result in _results(f"p{page}r{number}", name, value, row, picture)
        ]
        yield {"data": data, "predictions": [{"model_version": "eigen-ray", "result": results}]}


def _results(
    id: str, name: str, value: Value, row: int | None, picture: Image.Image
) -> Iterator[dict[str, Any]]:
    left, top, right, bottom = (100 * edge for edge in value.box)
    box = {"x": left, "y": top, "width": right - left, "height": bottom - top, "rotation": 0}
    region = {
        "id": id,
        "to_name": IMAGE,
        "original_width": picture.width,
        "original_height": picture.height,
    }
    yield region | {
        "from_name": LABEL,
        "type": "rectanglelabels",
        "value": box | {"rectanglelabels": [name]},
    }
    if row:
        yield region | {"from_name": ROW, "type": "number", "value": box | {"number": row}}
