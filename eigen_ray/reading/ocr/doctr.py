"""docTR's predictor, with its published weights or those in a folder."""

import shutil
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
import torch
from doctr import models
from pydantic import BaseModel, ConfigDict, ValidationError
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from eigen_ray.errors import EigenRayError, first_problem
from eigen_ray.reading.ocr.engine import Pixels, Recognised

_CONFIG = "doctr.json"
_TASKS = ("detection", "recognition")


class _Network(BaseModel):
    """Further keys, such as `vocab` and `input_shape`, go to the architecture."""

    model_config = ConfigDict(extra="allow")

    arch: str


class _Config(BaseModel):
    detection: _Network = _Network(arch="fast_base")
    recognition: _Network = _Network(arch="crnn_vgg16_bn")


class DocTR:
    def __init__(self, weights: Path | None) -> None:
        networks = {}
        if weights:
            networks = {
                "det_arch": _network(weights, "detection"),
                "reco_arch": _network(weights, "recognition"),
            }
        try:
            with redirect_stdout(sys.stderr):
                self._predictor = models.ocr_predictor(
                    **networks,
                    pretrained=weights is None,
                    pretrained_backbone=False,
                    # Turned boxes give the skew. The classifiers would be further downloads.
                    assume_straight_pages=False,
                    disable_page_orientation=True,
                    disable_crop_orientation=True,
                ).eval()
        except OSError as error:
            raise EigenRayError(
                f"Cannot download docTR's weights: {error}. Give --ocr-weights a folder of them."
            ) from None

    def __call__(self, image: Pixels) -> Recognised:
        page = self._predictor([image]).pages[0]
        words = [w for b in page.blocks for line in b.lines for w in line.words if w.value.strip()]
        corners = np.array([word.geometry for word in words], float).reshape(-1, 4, 2)
        corners *= image.shape[1::-1]
        # docTR starts at any corner and goes either way round.
        x, y = (corners - corners.mean(axis=1, keepdims=True)).transpose(2, 0, 1)
        around = np.arctan2(y / np.ptp(y, axis=1)[:, None], x / np.ptp(x, axis=1)[:, None])
        return Recognised(
            [word.value for word in words],
            np.take_along_axis(corners, around.argsort(axis=1)[..., None], axis=1),
            np.array([word.confidence for word in words]),
        )


def copy_weights(source: Path, target: Path) -> None:
    """Copy a weights folder, as safetensors whatever it held."""
    target.mkdir()
    if (source / _CONFIG).exists():
        shutil.copyfile(source / _CONFIG, target / _CONFIG)
    for task in _TASKS:
        state = {name: tensor.contiguous() for name, tensor in _state(source, task).items()}
        save_file(state, target / f"{task}.safetensors")


def _network(folder: Path, task: str) -> Any:
    path = folder / _CONFIG
    try:
        config = _Config.model_validate_json(path.read_bytes()) if path.exists() else _Config()
        settings = getattr(config, task)
        build = getattr(getattr(models, task), settings.arch)
        options = dict(settings.model_extra)
        # A detector takes any size, so only its predictor is told.
        shape = options.pop("input_shape", None) if task == "detection" else None
        network = build(pretrained=False, pretrained_backbone=False, **options)
        network.cfg = network.cfg | ({"input_shape": tuple(shape)} if shape else {})
        network.load_state_dict(_state(folder, task))
    except ValidationError as error:
        raise EigenRayError(f"{path}: {first_problem(error)}") from None
    except (AttributeError, RuntimeError, SafetensorError, TypeError) as error:
        cause = str(error).partition("\n")[0]
        raise EigenRayError(
            f"The {task} weights in {folder} do not load: {cause.rstrip('.:')}. "
            f"Name their architecture in {_CONFIG}."
        ) from None
    return network.eval()


def _state(folder: Path, task: str) -> dict[str, torch.Tensor]:
    if (path := folder / f"{task}.safetensors").exists():
        return load_file(path)
    if (path := folder / f"{task}.pt").exists():
        return torch.load(path, map_location="cpu", weights_only=True)
    raise EigenRayError(f"{folder} has no {task}.safetensors or {task}.pt. Add one.")
