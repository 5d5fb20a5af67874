"""Fitting work to the nodes that a cluster has or can start. What cannot fit fails at once."""

from collections.abc import Mapping
from dataclasses import dataclass

import ray
from ray._private.state import state

from eigen_ray.errors import EigenRayError

_ACTOR_MEMORY = 1.5e9  # OCR and a tagger, side by side.
_MOST_THREADS = 16  # One small batch does not speed up beyond this.
_MOST_NODES = 1000  # Stands in for a node group without a bound.

Node = Mapping[str, float]


@dataclass(frozen=True)
class Workers:
    """The workers of one training run, and how many such `runs` fit at once."""

    count: int
    cpus: int
    gpu: bool
    runs: int


def gpu_count(*, alive: bool = False) -> int:
    return sum(int(node.get("GPU", 0)) for node in _nodes(alive))


def cpu_actor_count(*, alive: bool = False, memory: float = _ACTOR_MEMORY) -> int:
    """One actor a core, where memory allows. GPU nodes are left free if there are others."""
    with_cpus = [node for node in _nodes(alive) if node.get("CPU", 0) >= 1]
    if not with_cpus and not alive:
        raise EigenRayError("The Ray cluster has no CPUs. Add a worker node.")
    return sum(
        int(min(node["CPU"], max(node.get("memory", 1e15) / max(memory, 1), 1)))
        for node in [node for node in with_cpus if not node.get("GPU")] or with_cpus
    )


def training_workers(wanted: int | None, runs: int = 1) -> Workers:
    """By default, runs share out the GPUs; without any, each has one worker with many cores.

    A GPU that the autoscaler would have to start is used only if there is no other, or on request.
    """
    gpus, nodes = gpu_count(), [int(node.get("CPU", 0)) for node in _nodes(alive=False)]
    count, most = wanted or gpu_count(alive=True) // runs or 1, gpus or sum(nodes)
    if not 1 <= count <= most:
        raise EigenRayError(
            f"Training asks for {count} workers, and the cluster has {most} "
            f"{'GPUs' if gpus else 'CPUs'}. Choose --workers from 1 to that, or add nodes."
        )
    runs = min(runs, most // count)
    if gpus:
        return Workers(count, cpus=0, gpu=True, runs=runs)
    sizes = range(_MOST_THREADS, 0, -1)
    fitting = (size for size in sizes if sum(cpus // size for cpus in nodes) >= count * runs)
    return Workers(count, cpus=next(fitting), gpu=False, runs=runs)


def _nodes(alive: bool) -> list[Node]:
    """Unless only the `alive` are wanted, an autoscaling cluster counts at its largest."""
    if not alive and (config := state.get_cluster_config()) and config.node_group_configs:
        return [
            dict(group.resources)
            for group in config.node_group_configs
            for _ in range(_MOST_NODES if group.max_count < 0 else group.max_count)
        ]
    return [node["Resources"] for node in ray.nodes() if node["Alive"]]
