"""A document type: a schema and its rules."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from eigen_ray.rules.ruleset import RuleSet
from eigen_ray.schema import Schema
from eigen_ray.storage import read_text


@dataclass(frozen=True)
class DocumentType:
    schema: Schema
    rules: RuleSet

    @classmethod
    def from_folder(cls, folder: Path, schema: Schema | None = None) -> Self:
        """Load `rules.py`, if there is one, and `type.yaml` unless the schema is given."""
        schema = schema or Schema.from_file(folder / "type.yaml")
        path = folder / "rules.py"
        return cls(schema, RuleSet(read_text(path) if path.exists() else "", schema, str(path)))

    def with_rules(self, source: str) -> Self:
        joined = "\n\n\n".join(filter(None, (self.rules.source.rstrip(), source)))
        return type(self)(self.schema, RuleSet(joined, self.schema, self.rules.origin))

    def without_rules(self) -> Self:
        return type(self)(self.schema, RuleSet("", self.schema))
