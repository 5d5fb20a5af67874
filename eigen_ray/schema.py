"""What to extract from a type of document: the contents of `type.yaml`."""

from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from babel import Locale, UnknownLocaleError
from pydantic import (
    BaseModel,
    ConfigDict,
    StringConstraints,
    field_validator,
    model_validator,
)

from eigen_ray.yaml_files import read_yaml

Kind = Literal[
    "text",
    "date",
    "amount",
    "number",
    "integer",
    "identifier",
    "phone",
    "url",
    "address",
    "measurement",
]
Name = Annotated[str, StringConstraints(pattern=r"^\w[\w -]*$")]


class Field(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    type: Kind
    many: bool = False

    @model_validator(mode="before")
    @classmethod
    def _allow_bare_type(cls, given: Any) -> Any:
        return {"type": given} if isinstance(given, str) else given


class Schema(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Name
    locale: str | None = None
    fields: dict[Name, Field] = {}
    tables: dict[Name, dict[Name, Field]] = {}

    @field_validator("fields", "tables", mode="before")
    @classmethod
    def _allow_empty_section(cls, given: Any) -> Any:
        return given or {}

    @field_validator("locale")
    @classmethod
    def _check_locale(cls, locale: str | None) -> str | None:
        try:
            return str(Locale.parse(locale.replace("-", "_"))) if locale else None
        except (UnknownLocaleError, ValueError):
            raise ValueError(f"unknown locale {locale!r}; write one like en_GB or fr_FR") from None

    @model_validator(mode="after")
    def _check_contents(self) -> Self:
        if not self.fields and not self.tables:
            raise ValueError("nothing to extract; list some `fields`")
        for name, columns in self.tables.items():
            if not columns or any(column.many for column in columns.values()):
                raise ValueError(f"table {name!r} needs columns, each holding one value")
        return self

    @classmethod
    def from_file(cls, path: Path) -> Self:
        return read_yaml(path, cls)

    @cached_property
    def classes(self) -> dict[str, Field]:
        """What models tell apart: the fields, then each column, named as in `items.amount`."""
        return self.fields | {
            f"{table}.{name}": Field(type=column.type, many=True)
            for table, columns in self.tables.items()
            for name, column in columns.items()
        }

    @property
    def kinds(self) -> list[Kind]:
        return list(dict.fromkeys(spec.type for spec in self.classes.values()))

    def class_of(self, name: str | None) -> int:
        """Models number their classes so: 0 is "no field", then `classes` in order."""
        return 0 if name is None else list(self.classes).index(name) + 1

    @property
    def class_count(self) -> int:
        return len(self.classes) + 1
