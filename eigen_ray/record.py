"""What extraction gives back, as Python objects, JSON and Arrow."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import pyarrow as pa

from eigen_ray.document import Document
from eigen_ray.schema import Schema

DETAILS = ("currency", "comparator", "unit", "low", "high", "flag")


@dataclass(frozen=True)
class Value:
    """A typed value and the place where it is printed.

    `page` counts from 1, `box` is in 0-1 of that page, and `words` index the page's words.
    `review` lists the reasons why a person should check the value.
    """

    value: str
    text: str
    page: int
    box: list[float]
    words: list[int]
    confidence: float
    review: list[str] = field(default_factory=list)
    details: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Record:
    id: str
    source: str
    type: str
    status: Literal["ok", "error"]
    error: str | None
    fields: dict[str, Value | list[Value] | None]
    tables: dict[str, list[dict[str, Value | None]]]
    calibrated: bool = False

    @classmethod
    def of(
        cls,
        document: Document,
        schema: Schema,
        found: dict[str, list[Value]],
        error: str | None = None,
        rows: dict[str, list[dict[str, Value | None]]] | None = None,
    ) -> Self:
        """A record with every field of the schema, whether or not it was found."""
        fields: dict[str, Value | list[Value] | None] = {
            name: found.get(name, []) if spec.many else next(iter(found.get(name, [])), None)
            for name, spec in schema.fields.items()
        }
        return cls(
            document.id,
            document.source,
            schema.name,
            "error" if error else "ok",
            error,
            fields,
            {name: (rows or {}).get(name, []) for name in schema.tables},
        )

    def values(self, name: str) -> list[Value]:
        """The values of a field, or of a column such as `items.amount`, as a list."""
        table, _, column = name.rpartition(".")
        if table:
            return [cell for row in self.tables[table] if (cell := row[column])]
        held = self.fields.get(name) or []
        return held if isinstance(held, list) else [held]

    def map(self, change: Callable[[str, Value], Value]) -> Self:
        """A copy with every value changed. `change` is also told its field or column."""

        def changed(name: str, held: Any) -> Any:
            if isinstance(held, list):
                return [change(name, value) for value in held]
            return held and change(name, held)

        fields = {name: changed(name, held) for name, held in self.fields.items()}
        tables = {
            table: [{c: changed(f"{table}.{c}", cell) for c, cell in row.items()} for row in rows]
            for table, rows in self.tables.items()
        }
        return replace(self, fields=fields, tables=tables)

    def to_dict(self) -> dict[str, Any]:
        return _plain(vars(self))

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), ensure_ascii=False)


def _plain(held: Any) -> Any:
    if isinstance(held, Value):
        return {key: item for key, item in vars(held).items() if item or key != "details"}
    if isinstance(held, dict):
        return {key: _plain(item) for key, item in held.items()}
    return [_plain(item) for item in held] if isinstance(held, list) else held


_VALUE = pa.struct(
    [
        ("value", pa.string()),
        ("text", pa.string()),
        ("page", pa.int32()),
        ("box", pa.list_(pa.float64())),
        ("words", pa.list_(pa.int32())),
        ("confidence", pa.float64()),
        ("review", pa.list_(pa.string())),
        ("details", pa.struct([(name, pa.string()) for name in DETAILS])),
    ]
)


def record_schema(schema: Schema) -> pa.Schema:
    """The Arrow schema of a type's records. It never depends on what was found."""
    fields = {name: pa.list_(_VALUE) if f.many else _VALUE for name, f in schema.fields.items()}
    tables = {
        name: pa.list_(pa.struct(dict.fromkeys(columns, _VALUE)))
        for name, columns in schema.tables.items()
    }
    columns = dict.fromkeys(("id", "source", "type", "status", "error"), pa.string())
    columns["calibrated"] = pa.bool_()
    sections = {"fields": fields, "tables": tables}
    # Parquet cannot store a struct without members.
    return pa.schema(columns | {name: pa.struct(held) for name, held in sections.items() if held})


def records_to_arrow(records: Sequence[Record], schema: Schema) -> pa.Table:
    return pa.Table.from_pylist([record.to_dict() for record in records], record_schema(schema))


def records_from_arrow(table: pa.Table) -> Iterator[Record]:
    for row in table.to_pylist():
        fields = {name: _value(held) for name, held in row.get("fields", {}).items()}
        tables = {
            name: [{column: _value(cell) for column, cell in cells.items()} for cells in rows]
            for name, rows in row.get("tables", {}).items()
        }
        facts = {name: row[name] for name in ("id", "source", "type", "status", "error")}
        yield Record(**facts, fields=fields, tables=tables, calibrated=bool(row.get("calibrated")))


def _value(held: Any) -> Any:
    if isinstance(held, list):
        return [_value(item) for item in held]
    if held is None:
        return None
    details = {key: item for key, item in (held["details"] or {}).items() if item is not None}
    return Value(**held | {"details": details})
