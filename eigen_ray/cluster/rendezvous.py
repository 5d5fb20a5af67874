"""How training workers find each other.

PyTorch's usual meeting point listens on every interface, and Ray's token does not cover it.
Workers on one machine meet in a file instead.
"""

import uuid
from dataclasses import dataclass
from functools import partial
from typing import Any

import ray
from ray.train.backend import Backend
from ray.train.torch import TorchConfig
from torch import distributed


def torch_config(folder: str, *, gpu: bool) -> Any:
    if all(node["NodeManagerAddress"] == "127.0.0.1" for node in ray.nodes()):
        return _FileConfig(backend="nccl" if gpu else "gloo", folder=folder)
    return TorchConfig()


@dataclass
class _FileConfig(TorchConfig):  # type: ignore[misc]
    backend: str = "gloo"
    folder: str = ""

    @property
    def backend_cls(self) -> type:
        return _FileBackend


class _FileBackend(Backend):  # type: ignore[misc]
    share_cuda_visible_devices = True

    def on_start(self, worker_group: Any, backend_config: _FileConfig) -> None:
        join = partial(
            distributed.init_process_group,
            backend_config.backend,
            f"file://{backend_config.folder}/{uuid.uuid4().hex}",
            world_size=len(worker_group),
        )
        ranks = range(len(worker_group))
        ray.get([worker_group.execute_single_async(r, _call, partial(join, rank=r)) for r in ranks])


def _call(function: partial[None]) -> None:
    """Ray Train logs a function's name, and a partial has none."""
    function()
