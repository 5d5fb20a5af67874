"""Filling in the templates, and saving a report."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from itertools import cycle
from typing import TYPE_CHECKING

from eigen_ray.errors import EigenRayError
from eigen_ray.schema import Schema
from eigen_ray.storage import Location, PathLike

if TYPE_CHECKING:
    from jinja2 import Environment

MOST_PAGES = 20
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b8860b", "#3a9fd8", "#6a3d9a", "#666666")
_SIGNATURE = b'<meta name="generator" content="eigen-ray">'


def colours_of(schema: Schema) -> dict[str, str]:
    return dict(zip(schema.classes, cycle(_COLOURS)))


def render(template: str, schema: Schema, **shown: object) -> str:
    return (
        _templates()
        .get_template(template)
        .render(schema=schema, colours=colours_of(schema), **shown)
    )


def template_source(name: str) -> str:
    return (files("eigen_ray.reports") / "templates" / name).read_text("utf-8")


def report_destination(given: PathLike) -> Location:
    """Where a report is to go, unless that would replace anything but an earlier report."""
    location = Location.of(given)
    if location.is_occupied():
        with location.open() as file:
            if _SIGNATURE not in file.read(200):
                raise EigenRayError(f"{location} exists, and is not a report. Choose another.")
    return location


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=PackageLoader("eigen_ray.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        keep_trailing_newline=True,
    )
    digest = hashlib.sha256(template_source("linking.js").encode()).digest()
    templates.globals["script_hash"] = f"sha256-{base64.b64encode(digest).decode()}"
    templates.globals["most_pages"] = MOST_PAGES
    templates.filters["percent"] = "{:.0%}".format
    return templates
