"""From values as people type them to values as records give them."""

import logging
import re
from dataclasses import replace
from decimal import Decimal

from eigen_ray.errors import EigenRayError
from eigen_ray.labels.label import Label
from eigen_ray.schema import Kind, Schema
from eigen_ray.values import (
    FREE_KINDS,
    NUMERIC_KINDS,
    Reading,
    conventions_of,
    learn_conventions,
    parse,
    settle,
)

log = logging.getLogger(__name__)

_DECIMAL = re.compile(r"-?\d+(\.\d+)?")
_EXPONENT = re.compile(r"-?\d(\.\d+)?[eE][-+]?\d\d?")
_NOT_AS_IT_SEEMS = re.compile(r"^[#=]|\d ?(?i:k|m|bn|million)\b")  # Such as #DIV/0! and 12k.


class Exact(str):
    """A value that was stored as a number or a date, and so has only one reading."""


def type_values(labels: list[Label], schema: Schema, *, canonical: bool) -> list[Label]:
    """Settle `03/04/24` and `1.234` by the file's other values, then by the locale.

    In a `canonical` file, a plain decimal such as 1.234 means what it does in a record.
    """

    def readings(kind: Kind, text: str) -> tuple[Reading, ...]:
        if kind in FREE_KINDS:
            return (Reading(" ".join(text.split())),)
        if kind in NUMERIC_KINDS:
            certain = canonical or isinstance(text, Exact)
            if _EXPONENT.fullmatch(text) or (certain and _DECIMAL.fullmatch(text)):
                return (Reading(format(Decimal(text), "f")),)
            if _NOT_AS_IT_SEEMS.search(text) and kind != "measurement":
                return ()
        return parse(kind, text, schema.locale)

    shown = learn_conventions(
        readings(schema.fields[name].type, text)
        for label in labels
        for name, texts in label.fields.items()
        for text in texts
    )
    conventions = {**conventions_of(schema.locale), **shown}

    def typed(label: Label, name: str, kind: Kind, text: str) -> str:
        options = [reading.value for reading in settle(readings(kind, text), conventions)]
        if len(options) > 1:
            raise EigenRayError(
                f"{label.place}: the {name} {text!r} could be {options[0]} or {options[1]}. "
                "Write it unambiguously, or set `locale` in type.yaml."
            )
        if not options:
            log.warning("%s: the %s %r is not a valid %s.", label.place, name, text, kind)
        return options[0] if options else str(text)

    def convert(label: Label) -> Label:
        fields = {
            name: [typed(label, name, schema.fields[name].type, text) for text in texts]
            for name, texts in label.fields.items()
        }
        tables = {
            name: [
                {
                    c: typed(label, c, schema.tables[name][c].type, t) if t else None
                    for c, t in row.items()
                }
                for row in rows
            ]
            for name, rows in label.tables.items()
        }
        return replace(label, fields=fields, tables=tables)

    return list(map(convert, labels))
