"""The command that sends another to a cluster."""

import sys
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Exit, Option

from eigen_ray.errors import EigenRayError

if TYPE_CHECKING:
    from eigen_ray.cluster.submission import Parcel

_JOBS = ("read", "train", "train-many", "extract", "evaluate", "calibrate")


def submit(
    context: Context,
    command: Annotated[
        list[str], Argument(metavar="COMMAND...", help=f"{', '.join(_JOBS)}; with its arguments.")
    ],
    address: Annotated[
        str, Option(metavar="URL", envvar="RAY_API_SERVER_ADDRESS", help="The head's dashboard.")
    ] = "http://127.0.0.1:8265",
) -> None:
    """Run a command as a Ray job, follow its log, and exit with its status."""
    from eigen_ray.cluster import submission

    name, *arguments = command
    if name not in _JOBS:
        raise EigenRayError(f"Cannot submit {name!r}. Choose from {', '.join(_JOBS)}.")
    root: Any = context.find_root()
    job = root.command.get_command(root, name)
    given = job.make_context(name, arguments, root).params
    if given["address"]:
        raise EigenRayError(f"Put --address, with the dashboard's URL, before `{name}`.")
    if name == "extract" and not given["out"]:
        raise EigenRayError("Give --out. Otherwise the records would go to the cluster's log.")
    # Even a small job is for the workers, rather than for the head node.
    given["ray"] = given["ray"] is not False
    with submission.Parcel() as parcel:
        line = [name, *_arguments(job.params, given, _places(parcel))]
        raise Exit(submission.submit(parcel, line, address, sys.stderr.write))


def _places(parcel: "Parcel") -> dict[str, Callable[[str], str]]:
    """How each parameter that names a place is carried over."""
    return {
        **dict.fromkeys(("type", "model"), parcel.type_or_model),
        **dict.fromkeys(("source", "targets"), parcel.source),
        **dict.fromkeys(("docs", "labels", "ocr_weights"), parcel.input),
        **dict.fromkeys(("out", "work", "report"), parcel.output),
        "backbone": parcel.folder_or_name,
    }


def _arguments(
    parameters: list[Any], given: Mapping[str, Any], places: Mapping[str, Callable[[str], str]]
) -> Iterator[str]:
    positional: list[str] = []
    for parameter in parameters:
        held = given[parameter.name]
        if held is None or held == parameter.default:
            continue
        values = map(str, held if isinstance(held, list | tuple) else [held])
        values = map(places.get(parameter.name, str), values)
        if parameter.param_type_name == "argument":
            positional += values
        elif isinstance(held, bool):
            yield (parameter.opts if held else parameter.secondary_opts)[0]
        else:
            yield from (f"{parameter.opts[0]}={value}" for value in values)
    yield from ("--", *positional)
