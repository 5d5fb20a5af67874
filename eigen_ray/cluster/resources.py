"""Fitting work to the nodes that a cluster has now. What cannot fit fails at once."""

from dataclasses import dataclass

import ray

from eigen_ray.errors import EigenRayError

_ACTOR_MEMORY = 1.5e9  # OCR and a tagger, side by side.
_MOST_THREADS = 16  # One small batch does not speed up beyond this.


@dataclass(frozen=True)
class Workers:
    """The workers of one training run, and how many such `runs` fit at once."""

    count: int
    cpus: int
    gpu: bool
    runs: int


def gpu_count() -> int:
    return sum(_each_node("GPU"))


def cpu_actor_count() -> int:
    """One actor a core, where memory allows."""
    nodes = zip(_each_node("CPU"), _each_node("memory"), strict=True)
    count = sum(min(cpus, max(int(memory / _ACTOR_MEMORY), 1)) for cpus, memory in nodes)
    if not count:
        raise EigenRayError("The Ray cluster has no CPUs. Add a worker node.")
    return count


def training_workers(wanted: int | None, runs: int = 1) -> Workers:
    """By default, runs share out the GPUs; without any, each has one worker with many cores."""
    gpus, nodes = gpu_count(), _each_node("CPU")
    count, most = wanted or gpus // runs or 1, gpus or sum(nodes)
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


def _each_node(resource: str) -> list[int]:
    return [int(node["Resources"].get(resource, 0)) for node in ray.nodes() if node["Alive"]]
