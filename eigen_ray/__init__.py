"""Extract typed fields from scans and PDFs, learnt from a few labels and rules."""

from eigen_ray.api import (
    analyse_rules,
    evaluate,
    extract,
    extract_to,
    generate_samples,
    init,
    load,
    load_records,
    read,
    read_to,
    suggest_rules,
    train,
    train_many,
)
from eigen_ray.cluster.options import RunOptions
from eigen_ray.errors import EigenRayError
from eigen_ray.reading.limits import Limits
from eigen_ray.reading.ocr import OcrSettings
from eigen_ray.training.settings import TrainingSettings
from eigen_ray.training.sources import Source

__all__ = [
    "EigenRayError",
    "Limits",
    "OcrSettings",
    "RunOptions",
    "Source",
    "TrainingSettings",
    "analyse_rules",
    "evaluate",
    "extract",
    "extract_to",
    "generate_samples",
    "init",
    "load",
    "load_records",
    "read",
    "read_to",
    "suggest_rules",
    "train",
    "train_many",
]
