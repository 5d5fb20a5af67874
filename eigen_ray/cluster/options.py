"""Where and how a command runs, as opposed to what it computes."""

from dataclasses import dataclass, field

from eigen_ray.progress import Progress, no_progress
from eigen_ray.reading.limits import Limits
from eigen_ray.storage import PathLike


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """
    `address` joins a Ray cluster, as RAY_ADDRESS does; without either, a private Ray starts.
    `ray` insists on Ray or on doing without; by default, all but small jobs use it.
    `work` is where read text and checkpoints are kept; by default, beside the output.
    `verbose` shows Ray's own logging.
    """

    address: str | None = None
    ray: bool | None = None
    work: PathLike | None = None
    limits: Limits = field(default_factory=Limits)
    progress: Progress = no_progress
    verbose: bool = False
