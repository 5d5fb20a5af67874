"""The arguments and options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from eigen_ray.cli.display import ProgressDisplay
from eigen_ray.cluster.options import RunOptions
from eigen_ray.reading.limits import Limits
from eigen_ray.reading.ocr import OcrSettings

Type = Annotated[str, Argument(metavar="TYPE", help="A folder made by init, or a starter's name.")]
Model = Annotated[
    str,
    Argument(metavar="MODEL", help="A folder made by train, or a type: its rules then extract."),
]
Docs = Annotated[
    list[str],
    Argument(
        metavar="DOCS...",
        help="Files, folders, globs or URIs: images, PDFs, word files, or the output of read.",
    ),
]
LABELS = Option(metavar="FILE", help="Labels, as JSON Lines, CSV or XLSX.")
OUT = Option("--out", metavar="OUT", help="A .jsonl, .csv or .xlsx file, or a Parquet folder.")
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace an existing file, or drop other runs' results.")
]
RetryFailed = Annotated[
    bool, Option("--retry-failed", help="Try again the documents that failed on an earlier run.")
]
Report = Annotated[
    str | None, Option(metavar="FILE.html", help="Also write a report to open in a browser.")
]
Json = Annotated[bool, Option("--json", help="Print JSON instead of a table.")]

_LIMITS = Limits()
_reading = functools.partial(Option, rich_help_panel="Reading")
_running = functools.partial(Option, rich_help_panel="Running")
Address = Annotated[
    str | None, _running(metavar="HOST:PORT", help="Join this Ray cluster, as RAY_ADDRESS does.")
]
Verbose = Annotated[bool, _running("--verbose", help="Show Ray's own logging.")]


@dataclass(frozen=True)
class Shared:
    """The options of every command that reads documents."""

    ocr: Annotated[
        Literal["rapidocr", "doctr"] | None,
        _reading(help="The OCR engine.", show_default="the model's, or rapidocr"),
    ] = None
    ocr_weights: Annotated[
        Path | None, _reading(metavar="DIR", help="A folder of docTR weights.")
    ] = None
    max_megabytes: Annotated[float, _reading(help="The largest file.")] = _LIMITS.megabytes
    max_pages: Annotated[int, _reading(help="The most pages in a document.")] = _LIMITS.pages
    max_megapixels: Annotated[float, _reading(help="The largest image.")] = _LIMITS.megapixels
    max_words: Annotated[int, _reading(help="The most words on a page.")] = _LIMITS.words
    max_memory: Annotated[float, _reading(help="Gigabytes for one process.")] = _LIMITS.memory
    deadline: Annotated[float, _reading(help="Seconds allowed for a page.")] = _LIMITS.deadline
    work: Annotated[
        str | None,
        _running(
            metavar="DIR", help="Keep read text and checkpoints here.", show_default="OUT.work"
        ),
    ] = None
    address: Address = None
    ray: Annotated[
        bool | None, _running(help="Use Ray, or do without.", show_default="all but small jobs")
    ] = None
    verbose: Verbose = False

    @property
    def ocr_settings(self) -> OcrSettings | None:
        if not self.ocr and not self.ocr_weights:
            return None
        weights = self.ocr_weights and self.ocr_weights.absolute()
        return OcrSettings(engine=self.ocr or "doctr", weights=weights)

    @property
    def options(self) -> RunOptions:
        limits = Limits(
            megabytes=self.max_megabytes,
            pages=self.max_pages,
            megapixels=self.max_megapixels,
            words=self.max_words,
            memory=self.max_memory,
            deadline=self.deadline,
        )
        return RunOptions(
            address=self.address,
            ray=self.ray,
            work=self.work,
            limits=limits,
            progress=ProgressDisplay(),
            verbose=self.verbose,
        )


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each parameter that is a dataclass, in place of that parameter."""
    parameters = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: p.annotation for name, p in parameters.items() if is_dataclass(p.annotation)
    }
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @functools.wraps(command)
    def gathering(**given: Any) -> None:
        gathered = {
            name: group(**{member: given.pop(member) for member in members[name]})
            for name, group in groups.items()
        }
        command(**gathered, **given)

    shown = [parameter for name, parameter in parameters.items() if name not in groups]
    shown += [parameter for group in reversed(members.values()) for parameter in group.values()]
    shown = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in shown]
    vars(gathering)["__signature__"] = inspect.Signature(shown)
    gathering.__annotations__ = {parameter.name: parameter.annotation for parameter in shown}
    return gathering
