"""One document waiting to be read, and the Arrow form of a list of them."""

import hashlib
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import pyarrow as pa

from eigen_ray.storage import Location


@dataclass(frozen=True, slots=True)
class Input:
    """A whole file, a line of a word file, or a row in the output of `read`.

    `row` is the line, from 1, or the row, from 0. `offset` and `length` are a line's bytes.
    """

    id: str
    source: str
    location: Location
    kind: Literal["file", "line", "row"] = "file"
    row: int = 0
    offset: int = 0
    length: int = 0


_TEXT_COLUMNS = ("id", "source", "path", "root", "kind", "known")
_SCHEMA = pa.schema(
    dict.fromkeys(_TEXT_COLUMNS, pa.string())
    | dict.fromkeys(("row", "offset", "length"), pa.int64())
)


def sample_inputs(
    inputs: Sequence[Input], labelled: Container[str], others: int, seed: int
) -> list[Input]:
    """The labelled documents and a seeded sample of the rest; more would be read in vain."""
    pool = [item.id for item in inputs if item.id not in labelled]
    pool.sort(key=lambda id: hashlib.sha256(f"{seed} {id}".encode()).digest())
    unused = set(pool[others:])
    return [item for item in inputs if item.id not in unused]


def inputs_to_arrow(inputs: Sequence[Input], known: Mapping[str, str]) -> pa.Table:
    """`known` gives the fingerprints of the results that the output already holds, by id."""
    rows = [
        {name: getattr(item, name) for name in ("id", "source", "kind", "row", "offset", "length")}
        | {"path": item.location.path, "root": item.location.root, "known": known.get(item.id)}
        for item in inputs
    ]
    return pa.Table.from_pylist(rows, _SCHEMA)


def inputs_from_arrow(table: pa.Table) -> Iterator[tuple[Input, str | None]]:
    for row in table.to_pylist():
        location, known = Location(row.pop("path"), row.pop("root")), row.pop("known")
        yield Input(location=location, **row), known
