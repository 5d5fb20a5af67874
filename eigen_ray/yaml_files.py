"""Reading the YAML files that people write."""

from collections import Counter
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from eigen_ray.errors import EigenRayError, first_problem

Contents = TypeVar("Contents", bound=BaseModel)


def read_yaml(path: Path, contents: type[Contents]) -> Contents:
    try:
        return contents.model_validate(yaml.load(path.read_bytes(), _TextLoader))
    except OSError as error:
        raise EigenRayError(f"Cannot open {path}: {error.strerror}. Check the path.") from None
    except ValidationError as error:
        raise EigenRayError(f"{path}: {first_problem(error)}") from None
    except yaml.YAMLError as error:
        problem = " ".join(str(error).replace('in "<byte string>",', "at").split())
        raise EigenRayError(f"{path} is not valid YAML in UTF-8: {problem}") from None


class _TextLoader(yaml.BaseLoader):
    """Reads scalars as text, so that a field may be called `no`, and refuses repeated keys."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        for key, count in Counter(str(key.value) for key, _ in node.value).items():
            if count > 1:
                raise yaml.YAMLError(f"{key!r} appears twice; remove or rename one")
        return super().construct_mapping(node, deep)
