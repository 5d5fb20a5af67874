"""What a person says about one document."""

from dataclasses import dataclass, field

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt


class Span(BaseModel):
    """`page` counts from 1, and `words` index the page's words as they were read."""

    model_config = ConfigDict(frozen=True)

    field: str
    page: PositiveInt = 1
    words: list[NonNegativeInt] = Field(min_length=1)


@dataclass(frozen=True)
class Label:
    """An empty list in `fields` means that there is no such value; a missing key, nobody looked.

    `place` is the file and row, for messages.
    """

    id: str
    fields: dict[str, list[str]] = field(default_factory=dict)
    tables: dict[str, list[dict[str, str | None]]] = field(default_factory=dict)
    spans: list[Span] | None = None
    place: str = "labels"

    def by_class(self) -> dict[str, list[str]]:
        """The values of each field, and of each column that some row has a key for."""
        values = dict(self.fields)
        for table, rows in self.tables.items():
            for column in dict.fromkeys(column for row in rows for column in row):
                values[f"{table}.{column}"] = [cell for row in rows if (cell := row.get(column))]
        return values
