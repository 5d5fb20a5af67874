"""Making sure that a path means the same on every node, before a job starts work."""

import json
import sys
import uuid
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

from eigen_ray.cluster.session import ray_session
from eigen_ray.errors import EigenRayError

Witness = tuple[str, int]
"""A file and its size. A node that sees it sees the place where it lies."""


def witness_of_input(path: Path) -> Witness | None:
    while not path.exists() and any(mark in str(path) for mark in "*?["):
        path = path.parent
    file = next((each for each in _below(path) if each.is_file()), None)
    return (str(file), file.stat().st_size) if file else None


def witness_of_output(path: Path, stack: ExitStack) -> Witness | None:
    """A new file beside it, until `stack` closes. A like-named folder elsewhere lacks that."""
    if not path.parent.is_dir():
        return None
    probe = path.with_name(f".{uuid.uuid4().hex}.draft")
    probe.touch()
    stack.callback(probe.unlink, missing_ok=True)
    return str(probe), 0


def expect_visible(
    inputs: Mapping[str, Witness | None], outputs: Mapping[str, Witness | None]
) -> None:
    """A path that the submitter has no witness of is the cluster's own, so this node finds one."""
    import ray

    with ExitStack() as stack:
        witnesses = {path: given or witness_of_input(Path(path)) for path, given in inputs.items()}
        witnesses |= {p: given or witness_of_output(Path(p), stack) for p, given in outputs.items()}
        look = ray.remote(num_cpus=0)(_unseen)
        for node in (node for node in ray.nodes() if node["Alive"]):
            there = look.options(label_selector={"ray.io/node-id": node["NodeID"]})
            if unseen := ray.get(there.remote(witnesses)):
                raise EigenRayError(
                    f"The cluster's node {node['NodeManagerAddress']} cannot see {unseen[0]}, "
                    "or its folder. Use storage that every node shares, or a URI."
                )


def _below(path: Path) -> Iterable[Path]:
    return path.rglob("*") if path.is_dir() else [path]


def _unseen(witnesses: Mapping[str, Witness | None]) -> list[str]:
    return [
        path
        for path, witness in witnesses.items()
        if not witness or witness_of_input(Path(witness[0])) != tuple(witness)
    ]


if __name__ == "__main__":
    try:
        paths = json.loads(Path(sys.argv[1]).read_bytes())
        with ray_session():
            expect_visible(**paths)
    except (EigenRayError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
