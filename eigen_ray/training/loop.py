"""The training loop. It knows workers only as a rank and a count, so it runs without Ray too."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, distributed, nn

from eigen_ray.errors import EigenRayError
from eigen_ray.training.scoring import ScorerCourse
from eigen_ray.training.stage import SHARED, Stage
from eigen_ray.training.tagging import TaggerCourse

PROGRESS = "progress.json"
_WARM_UP = 0.1
_PATIENCE = 3


class Worker:
    """A lone worker that keeps no checkpoints. Ray Train's workers override this."""

    rank = 0
    count = 1

    def __init__(self, stepped: Callable[[int], None] = lambda step: None) -> None:
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.stepped = stepped

    def wrap(self, model: nn.Module) -> nn.Module:
        return model

    def restore(self, trainer: "Trainer") -> None:
        pass

    def checkpoint(self, trainer: "Trainer") -> None:
        pass

    def total(self, counts: np.ndarray) -> np.ndarray:
        """The sum of every worker's counts."""
        summed = torch.tensor(counts, device=self.device)
        if self.count > 1:
            distributed.all_reduce(summed)
        return summed.cpu().numpy()


@dataclass
class _EarlyStopping:
    score: float = -1.0
    waited: int = 0
    weights: dict[str, Tensor] = field(default_factory=dict)


class Trainer:
    def __init__(self, stage: Stage, worker: Worker) -> None:
        self.stage, self.worker, settings = stage, worker, stage.settings
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(settings.seed)
            self.course = TaggerCourse(stage) if settings.trains_tagger else ScorerCourse(stage)
        self.course.to(worker.device)
        self._trained = {n: p for n, p in self.course.named_parameters() if p.requires_grad}
        self._groups = [
            ([p for p in group if p.requires_grad], rate) for group, rate in self.course.rates()
        ]
        groups = [{"params": group} for group, _ in self._groups]
        self._optimizer = torch.optim.AdamW(groups, weight_decay=0.0, fused=True)
        precision = settings.precision if self.course.mixes_precision else "fp32"
        self._dtype = _compute_type(precision, worker.device)
        self._scaler = torch.GradScaler(worker.device.type, enabled=self._dtype == torch.float16)
        self._best = _EarlyStopping()
        self.step, self._steps = 0, stage.steps

    def run(self) -> None:
        self.worker.restore(self)
        parallel = self.worker.wrap(self.course.train())
        while not self.finished:
            self._update(parallel)
            self.worker.stepped(self.step)
            if self.step % self.stage.settings.checkpoint_every == 0 or self.finished:
                self._validate()
                if not self.finished:
                    self.worker.checkpoint(self)
        self.course.load_state_dict(self._best.weights, strict=False)
        self.course.eval()

    @property
    def finished(self) -> bool:
        return self.step >= self._steps or self._best.waited >= _PATIENCE

    def _update(self, parallel: nn.Module) -> None:
        done = (self.step + 0.5) / self._steps
        for group, (_, rate) in zip(self._optimizer.param_groups, self._groups, strict=True):
            group["lr"] = rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        mixed = self._dtype != torch.float32
        with torch.autocast(self.worker.device.type, self._dtype if mixed else None, mixed):
            loss = parallel(self.step, self.worker.rank, self.worker.count)
        self._scaler.scale(loss).backward()
        self._scaler.unscale_(self._optimizer)
        norm = nn.utils.clip_grad_norm_(self._trained.values(), 1.0)
        # Gradients are the same on every worker, so all stop together.
        if not norm.isfinite() and not self._scaler.is_enabled():
            raise EigenRayError(f"Training diverged at step {self.step}. Lower --learning-rate.")
        self._scaler.step(self._optimizer)
        self._scaler.update()
        self._optimizer.zero_grad()
        self.step += 1

    def _validate(self) -> None:
        score = self.course.validate(self.worker.rank, self.worker.count, self.worker.total)
        if score is None:
            return
        # A model that finds nothing yet has not started, rather than stopped, improving.
        if score > self._best.score or not self._best.score:
            weights = {n: p.detach().to("cpu", copy=True) for n, p in self._trained.items()}
            self._best = _EarlyStopping(score, 0, weights)
        else:
            self._best.waited += 1

    def unlearnt_fields(self) -> list[str]:
        """The fields that a finished model predicts nowhere, even on what should teach them."""
        if self.stage.shared:
            return []
        return self.course.unlearnt(self.worker.rank, self.worker.count, self.worker.total)

    def export(self, folder: Path) -> None:
        """Write the weights as a model folder holds them, or for a later stage to start from."""
        if self.stage.shared:
            save_file(self.course.shared_state(), folder / SHARED)
        else:
            self.course.export(folder)

    def save(self, folder: Path) -> None:
        """Write all that a later `load` needs to go on as if nothing had happened."""
        tensors: dict[str, Tensor] = {f"model/{n}": p.detach() for n, p in self._trained.items()}
        tensors |= {f"best/{name}": weight for name, weight in self._best.weights.items()}
        for index, state in self._optimizer.state_dict()["state"].items():
            tensors |= {f"{index}/{name}": tensor for name, tensor in state.items()}
        save_file(tensors, folder / "state.safetensors")
        progress = [self.step, self._best.score, self._best.waited, self._scaler.state_dict()]
        (folder / PROGRESS).write_text(json.dumps(progress))

    def load(self, folder: Path) -> None:
        parts: dict[str, dict[str, Tensor]] = {}
        for key, tensor in load_file(folder / "state.safetensors").items():
            part, name = key.split("/")
            parts.setdefault(part, {})[name] = tensor.clone()
        self.step, score, waited, scaler = json.loads((folder / PROGRESS).read_text())
        self._best = _EarlyStopping(score, waited, parts.pop("best", {}))
        self.course.load_state_dict(parts.pop("model"), strict=False)
        moments = {int(index): state for index, state in parts.items()}
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": moments})
        self._scaler.load_state_dict(scaler)


def _compute_type(precision: str, device: torch.device) -> torch.dtype:
    """With "auto", half precision where the hardware has it; emulating it is slower than fp32."""
    if precision == "auto" and device.type == "cuda":
        precision = "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    elif precision == "auto":
        features = torch.cpu.get_capabilities()
        precision = "bf16" if features.get("avx512_bf16") or features.get("amx_bf16") else "fp32"
    return {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}[precision]
