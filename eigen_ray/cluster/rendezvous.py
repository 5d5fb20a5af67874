"""How training workers find each other.

PyTorch's usual meeting point listens on every interface, and Ray's token does not cover it.
Workers on one machine meet in a file instead.
"""

import uuid
from dataclasses import dataclass
from typing import Any

import ray
import torch
from ray.train.backend import Backend
from ray.train.torch import TorchConfig


def torch_config(folder: str) -> Any:
    if all(node["NodeManagerAddress"] == "127.0.0.1" for node in ray.nodes()):
        return _FileConfig(folder=folder)
    return TorchConfig()


@dataclass
class _FileConfig(TorchConfig):  # type: ignore[misc]
    folder: str = ""

    @property
    def backend_cls(self) -> type:
        return _FileBackend


class _FileBackend(Backend):  # type: ignore[misc]
    share_cuda_visible_devices = True

    def on_start(self, worker_group: Any, backend_config: _FileConfig) -> None:
        place, count = f"file://{backend_config.folder}/{uuid.uuid4().hex}", len(worker_group)
        ray.get(
            [worker_group.execute_single_async(r, _join, place, r, count) for r in range(count)]
        )


def _join(place: str, rank: int, count: int) -> None:
    backend = "nccl" if torch.cuda.is_available() else "gloo"
    torch.distributed.init_process_group(backend, place, world_size=count, rank=rank)
