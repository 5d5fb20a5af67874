"""Running ONNX graphs."""

import os
import shutil
from typing import Any

from eigen_ray.privacy import silence_telemetry


def thread_count() -> int:
    """This process's share of the cores, as Ray sets it; 0 is all of them."""
    return int(os.environ.get("OMP_NUM_THREADS") or 0)


def may_have_gpu() -> bool:
    """Spares the seconds that torch takes to load and say that there is none."""
    return bool(os.environ.get("CUDA_VISIBLE_DEVICES", "all") and shutil.which("nvidia-smi"))


def open_graph(path: object, *, gpu: bool = False) -> Any:
    """A session. `gpu` takes effect only with the onnxruntime-gpu package."""
    silence_telemetry()
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = thread_count()
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.enable_mem_pattern = False  # Every input has a shape of its own.
    options.log_severity_level = 4
    providers: list[Any] = ["CPUExecutionProvider"]
    if gpu and "CUDAExecutionProvider" in onnxruntime.get_available_providers():
        # The default searches for the best convolution anew for each shape.
        providers.insert(0, ("CUDAExecutionProvider", {"cudnn_conv_algo_search": "HEURISTIC"}))
    return onnxruntime.InferenceSession(str(path), options, providers=providers)
