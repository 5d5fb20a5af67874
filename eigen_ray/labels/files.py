"""Reading label files and tying their rows to documents."""

import json
import logging
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Annotated, Any
from unicodedata import normalize

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from eigen_ray.errors import EigenRayError, first_problem
from eigen_ray.labels.label import Label, Span
from eigen_ray.labels.sheets import sheet_labels
from eigen_ray.labels.typed_values import type_values
from eigen_ray.schema import Schema
from eigen_ray.storage import Location, PathLike, read_text

log = logging.getLogger(__name__)

_EXTENSION = re.compile(r"\.[A-Za-z]{3,4}$")


class _Line(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: Annotated[str, Field(min_length=1)]
    format: Annotated[int, Field(le=1)] = 1
    fields: dict[str, str | list[str] | None] | None = None
    tables: dict[str, list[dict[str, str | None]] | None] | None = None
    spans: list[Span] | None = None


def read_labels(path: PathLike, schema: Schema) -> list[Label]:
    """Labels from JSON Lines, CSV or XLSX, with values in the form that records give them."""
    location = Location.of(path)
    if not location.info().is_file:
        raise EigenRayError(f"There is no label file {location}. Check --labels.")
    in_json = location.name.lower().endswith((".jsonl", ".ndjson", ".json"))
    labels = list(_json_labels(path, schema) if in_json else sheet_labels(path, schema))
    if not labels:
        raise EigenRayError(f"{location} has no labels. Add a row for each labelled document.")
    return type_values(labels, schema, canonical=in_json)


def match_labels(labels: list[Label], paths: Mapping[str, str]) -> dict[str, Label]:
    """Labels by the id of their document. `paths` gives each document's file, by id."""
    by_name: dict[str, list[str]] = {}
    for id in paths:
        by_name.setdefault(_EXTENSION.sub("", id.rpartition("/")[2]), []).append(id)

    def named(given: str) -> list[str]:
        """An id, with or without an extension; else any ending of a file's path."""
        given = normalize("NFC", given).replace("\\", "/").removeprefix("./").lstrip("/")
        bare = _EXTENSION.sub("", given)
        if ids := [id for id in (given, bare) if id in paths]:
            return ids[:1]
        return [
            id
            for id in by_name.get(bare.rpartition("/")[2], ())
            if _EXTENSION.sub("", normalize("NFC", paths[id])).endswith(f"/{bare}")
        ]

    matched: dict[str, Label] = {}
    strays = []
    for label in labels:
        found = [label.id] if label.id in paths else named(label.id)
        if len(found) > 1:
            raise EigenRayError(
                f"{label.place}: {label.id!r} could be {found[0]!r} or {found[1]!r}. Give one."
            )
        if not found:
            strays.append(label)
            continue
        label = replace(label, id=found[0])
        earlier = matched.setdefault(label.id, label)
        if replace(earlier, place=label.place) != label:
            raise EigenRayError(
                f"{earlier.place} and {label.place} label {label.id!r} differently. Keep one."
            )
    if not matched:
        raise EigenRayError(
            f"No label names any of the documents: {strays[0].place} has {strays[0].id!r}, "
            f"and the documents have ids like {next(iter(paths))!r}. Make them agree."
        )
    if strays:
        log.warning(
            "%d labels name no document here, and are left out. The first is %r (%s).",
            len(strays),
            strays[0].id,
            strays[0].place,
        )
    return matched


def _json_labels(path: PathLike, schema: Schema) -> Iterator[Label]:
    for number, text in enumerate(read_text(path).split("\n"), 1):
        if not text.strip():
            continue
        place = f"{Location.of(path)}, line {number}"
        try:
            # Numbers stay as typed: 9.10 must not become a float.
            line = _Line.model_validate(json.loads(text, parse_float=str, parse_int=str))
        except ValidationError as error:
            raise EigenRayError(f"{place}: {first_problem(error)}") from None
        except ValueError as error:
            raise EigenRayError(f"{place}: {error}. Write one JSON object a line.") from None
        fields = {name: _listed(given) for name, given in (line.fields or {}).items()}
        tables = {name: rows or [] for name, rows in (line.tables or {}).items()}
        _check_names(place, "field", [*fields, *(s.field for s in line.spans or ())], schema.fields)
        _check_names(place, "table", list(tables), schema.tables)
        for name, rows in tables.items():
            _check_names(place, "column", [key for row in rows for key in row], schema.tables[name])
        for name, values in fields.items():
            if len(values) > 1 and not schema.fields[name].many:
                raise EigenRayError(
                    f"{place}: {name!r} has several values. Give one, or mark it `many: true`."
                )
        yield Label(line.id.strip(), fields, tables, line.spans, place)


def _listed(given: str | list[str] | None) -> list[str]:
    values = given if isinstance(given, list) else [given or ""]
    return [value.strip() for value in values if value.strip()]


def _check_names(place: str, what: str, names: list[str], known: dict[str, Any]) -> None:
    for name in names:
        if name not in known:
            choices = f"Choose from {', '.join(known)}, or add" if known else "Add"
            raise EigenRayError(f"{place}: unknown {what} {name!r}. {choices} it to type.yaml.")
