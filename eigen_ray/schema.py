"""What to extract from a type of document: the contents of `type.yaml`."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from babel import Locale, UnknownLocaleError
from pydantic import (
    BaseModel,
    ConfigDict,
    StringConstraints,
    ValidationError,
    field_validator,
    model_validator,
)

from eigen_ray.errors import EigenRayError, first_problem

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
        try:
            return cls.model_validate(yaml.load(path.read_bytes(), _TextLoader))
        except ValidationError as error:
            raise EigenRayError(f"{path}: {first_problem(error)}") from None
        except yaml.YAMLError as error:
            problem = " ".join(str(error).replace('in "<byte string>",', "at").split())
            raise EigenRayError(f"{path} is not valid YAML in UTF-8: {problem}") from None

    def class_of(self, field: str | None) -> int:
        """Models number their classes so: 0 is "no field", then the fields in order."""
        return 0 if field is None else list(self.fields).index(field) + 1

    @property
    def class_count(self) -> int:
        return len(self.fields) + 1


class _TextLoader(yaml.BaseLoader):
    """Reads scalars as text, so that a field may be called `no`, and refuses repeated keys."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        for key, count in Counter(str(key.value) for key, _ in node.value).items():
            if count > 1:
                raise yaml.YAMLError(f"{key!r} appears twice; remove or rename one")
        return super().construct_mapping(node, deep)
