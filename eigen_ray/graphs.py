"""Running ONNX graphs."""

import os
import shutil
from pathlib import Path
from typing import Any

import psutil

from eigen_ray.privacy import silence_telemetry


def thread_count() -> int:
    """This process's share of the cores: what Ray or the user set, or else all that it may use."""
    allowed = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else range(1024)
    cores = min(len(allowed), psutil.cpu_count(logical=False) or 1)
    return int(os.environ.get("OMP_NUM_THREADS") or 0) or cores


def may_have_gpu() -> bool:
    """Spares the seconds that torch takes to load and say that there is none."""
    return bool(os.environ.get("CUDA_VISIBLE_DEVICES", "all") and shutil.which("nvidia-smi"))


def runs_on_gpu() -> bool:
    """Whether there is a GPU, and the onnxruntime-gpu package to use it."""
    return may_have_gpu() and "CUDAExecutionProvider" in _runtime().get_available_providers()


def open_graph(graph: Path | bytes, *, threads: int | None = None, gpu: bool = False) -> Any:
    options = _runtime().SessionOptions()
    options.intra_op_num_threads = threads or thread_count()
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.enable_mem_pattern = False  # Every input has a shape of its own.
    options.log_severity_level = 4
    # The default searches for the best convolution anew for each shape.
    cuda = [("CUDAExecutionProvider", {"cudnn_conv_algo_search": "HEURISTIC"})] * gpu
    return _runtime().InferenceSession(graph, options, providers=[*cuda, "CPUExecutionProvider"])


def _runtime() -> Any:
    silence_telemetry()
    import onnxruntime

    return onnxruntime
