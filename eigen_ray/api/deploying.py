"""Serving models, and changing the ones that are served."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from eigen_ray.cluster.options import RunOptions
from eigen_ray.errors import EigenRayError
from eigen_ray.privacy import silence_telemetry
from eigen_ray.serving import versions
from eigen_ray.serving.settings import ServingSettings
from eigen_ray.storage import PathLike


@contextmanager
def serve(
    *models: PathLike, settings: ServingSettings | None = None, options: RunOptions | None = None
) -> Iterator[str]:
    """Serve models or types over HTTP for the length of a `with`. It gives the URL."""
    silence_telemetry()
    from eigen_ray.serving.application import serving

    with serving(models, settings or ServingSettings(), options or RunOptions()) as url:
        yield url


def promote(new: PathLike, served: PathLike) -> str:
    """Copy a model over one that may be being served, if it works. Gives its version."""
    return versions.promote(Path(new).expanduser(), Path(served).expanduser())


def roll_back(served: PathLike) -> str:
    """Swap a model with the one that `promote` last replaced. Gives that one's version."""
    previous = versions.previous_of(Path(served).expanduser().resolve())
    if not previous.exists():
        raise EigenRayError(f"There is no {previous} to go back to. `promote` keeps one.")
    return promote(previous, served)
