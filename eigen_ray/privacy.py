"""Keeps libraries from reporting on their use."""

import os

NO_TELEMETRY = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # A head node posts one report even with statistics off; a URL with no scheme stops that.
    "RAY_USAGE_STATS_REPORT_URL": "disabled",
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_UPDATE_CHECK": "1",
    "DISABLE_SAFETENSORS_CONVERSION": "1",
    "USE_HUB_KERNELS": "NO",
}


def silence_telemetry() -> None:
    """Call before importing Ray, onnxruntime, docTR or transformers: they read these on import."""
    os.environ.update(NO_TELEMETRY)
