"""The commands that serve models, and change the ones being served."""

import functools
import threading
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import eigen_ray
from eigen_ray.cli import arguments as given
from eigen_ray.cli.display import say
from eigen_ray.serving.settings import KEY_VARIABLE, ServingSettings

_DEFAULT = ServingSettings()
_LIMITS = _DEFAULT.limits
_scaling = functools.partial(Option, rich_help_panel="Scaling")
_limit = functools.partial(Option, rich_help_panel="Limits")
Served = Annotated[Path, Argument(metavar="SERVED", help="The folder that `serve` was given.")]


def serve(
    models: Annotated[list[str], Argument(metavar="MODEL...", help="Models, types or starters.")],
    host: Annotated[str, Option(help=f"Any but loopback needs {KEY_VARIABLE}.")] = _DEFAULT.host,
    port: int = _DEFAULT.port,
    min_replicas: Annotated[int, _scaling(help="Of each type; may be 0.")] = _DEFAULT.min_replicas,
    max_replicas: Annotated[
        int | None, _scaling(help="Of each type.", show_default="by CPUs")
    ] = None,
    max_readers: Annotated[
        int | None, _scaling(help="OCR replicas.", show_default="by CPUs")
    ] = None,
    upscale_delay: Annotated[float, _scaling(help="In seconds.")] = _DEFAULT.upscale_delay,
    downscale_delay: Annotated[float, _scaling(help="In seconds.")] = _DEFAULT.downscale_delay,
    queue: Annotated[int, _limit(help="Requests at a time, for each type.")] = _DEFAULT.queue,
    timeout: Annotated[float, _limit(help="Seconds for a request.")] = _DEFAULT.timeout,
    deadline: Annotated[float, _limit(help="Seconds for a page.")] = _LIMITS.deadline,
    max_megabytes: Annotated[float, _limit(help="The largest upload.")] = _LIMITS.megabytes,
    max_pages: Annotated[int, _limit()] = _LIMITS.pages,
    max_megapixels: Annotated[float, _limit()] = _LIMITS.megapixels,
    max_words: Annotated[int, _limit(help="On a page.")] = _LIMITS.words,
    max_memory: Annotated[float, _limit(help="Gigabytes for one process.")] = _LIMITS.memory,
    address: given.Address = None,
    verbose: given.Verbose = False,
) -> None:
    """Answer POST /extract/TYPE for each model, until interrupted."""
    limits = eigen_ray.Limits(
        megabytes=max_megabytes,
        pages=max_pages,
        megapixels=max_megapixels,
        words=max_words,
        memory=max_memory,
        deadline=deadline,
    )
    settings = ServingSettings(
        host=host,
        port=port,
        min_replicas=min_replicas,
        max_replicas=max_replicas,
        max_readers=max_readers,
        upscale_delay=upscale_delay,
        downscale_delay=downscale_delay,
        queue=queue,
        timeout=timeout,
        limits=limits,
    )
    options = eigen_ray.RunOptions(address=address, verbose=verbose)
    with eigen_ray.serve(*models, settings=settings, options=options) as url:
        say(f"Serving at {url}. Ctrl-C stops it.")
        with suppress(KeyboardInterrupt):
            threading.Event().wait()


def promote(new: Annotated[Path, Argument(metavar="NEW")], served: Served) -> None:
    """Put a model in a served one's place, if it works. Servers follow within seconds."""
    say(f"{served} is now version {eigen_ray.promote(new, served)}. `rollback` undoes this.")


def rollback(served: Served) -> None:
    """Go back to the model that `promote` last replaced."""
    say(f"{served} is now version {eigen_ray.roll_back(served)}.")
