"""The training loop. It knows workers only as a rank and a count, so it runs without Ray too."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, distributed, nn

from eigen_ray.document import Floats
from eigen_ray.errors import EigenRayError
from eigen_ray.extraction.model import AGGREGATOR, TAGGER
from eigen_ray.models.backbone import load_backbone
from eigen_ray.models.tagger import Tagger, to_classes
from eigen_ray.rules.analysis import VoteTally
from eigen_ray.training.aggregation import fit_aggregator
from eigen_ray.training.batches import Batches
from eigen_ray.training.corpus import Corpus, well_covered
from eigen_ray.training.examples import Example, examples_of
from eigen_ray.training.joint import JointModel
from eigen_ray.training.settings import TrainingSettings

_WARM_UP = 0.1
_AGGREGATOR_RATE = 1e-3
_PATIENCE = 3
_CHECKED_WINDOWS = 6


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


@dataclass
class _EarlyStopping:
    score: float = -1.0
    waited: int = 0
    weights: dict[str, Tensor] = field(default_factory=dict)


class Trainer:
    def __init__(self, corpus: Corpus, settings: TrainingSettings, worker: Worker) -> None:
        self.settings, self.worker = settings, worker
        self._fields = list(corpus.kind.schema.fields)
        rules, tally = corpus.kind.rules, corpus.tally()
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(settings.seed)
            tagger = Tagger(*load_backbone(settings.backbone, settings.layers), len(tally.labelled))
        # A few documents use few words, and moving only those would part them from the rest.
        tagger.encoder.get_input_embeddings().requires_grad_(False)
        aggregator = None
        if settings.fits_aggregator and len(rules):
            aggregator = fit_aggregator(rules, tally)
        self.model = JointModel(tagger, aggregator, settings.weights, _class_weights(tally))
        self.model.to(worker.device)

        def examples(documents: list[Any]) -> list[Example]:
            covered = well_covered(tally)
            return [e for d, a in documents for e in examples_of(d, a, tagger, rules, covered)]

        labelled, self._held_out = examples(corpus.labelled), examples(corpus.held_out)
        order = np.random.default_rng(settings.seed).permutation(len(corpus.pool))
        wanted = order[: settings.steps * settings.batch_size if aggregator else 0]
        pool = examples([(corpus.pool[index], None) for index in wanted])
        self._taught = labelled + pool
        self.batches = Batches(
            labelled, pool, settings.batch_size, settings.seed, tagger.tokenizer.mask_token_id
        )

        self._trained = {n: p for n, p in self.model.named_parameters() if p.requires_grad}
        self._rates = [settings.learning_rate, 10 * settings.learning_rate, _AGGREGATOR_RATE]
        groups = [
            {"params": [p for n, p in self._trained.items() if n.startswith(prefix)]}
            for prefix in ("tagger.encoder", "tagger.head", "aggregator")
        ]
        self._optimizer = torch.optim.AdamW(groups, weight_decay=0.0, fused=True)
        self._dtype = _compute_type(settings.precision, worker.device)
        self._scaler = torch.GradScaler(worker.device.type, enabled=self._dtype == torch.float16)
        self._best = _EarlyStopping()
        self.step = 0

    def run(self) -> None:
        self.worker.restore(self)
        parallel = self.worker.wrap(self.model.train())
        while not self.finished:
            self._update(parallel)
            self.worker.stepped(self.step)
            if self.step % self.settings.checkpoint_every == 0 or self.finished:
                self._validate()
                if not self.finished:
                    self.worker.checkpoint(self)
        self.model.load_state_dict(self._best.weights, strict=False)
        self.model.eval()

    @property
    def finished(self) -> bool:
        return self.step >= self.settings.steps or self._best.waited >= _PATIENCE

    def _update(self, parallel: nn.Module) -> None:
        done = (self.step + 0.5) / self.settings.steps
        for group, rate in zip(self._optimizer.param_groups, self._rates, strict=True):
            group["lr"] = rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        mixed = self._dtype != torch.float32
        with torch.autocast(self.worker.device.type, self._dtype if mixed else None, mixed):
            loss = parallel(self.batches[self.step], self.worker.rank, self.worker.count)
        self._scaler.scale(loss).backward()
        self._scaler.unscale_(self._optimizer)
        norm = nn.utils.clip_grad_norm_(self.model.tagger.parameters(), 1.0)
        # Gradients are the same on every worker, so all stop together.
        if not norm.isfinite() and not self._scaler.is_enabled():
            raise EigenRayError(f"Training diverged at step {self.step}. Lower --learning-rate.")
        self._scaler.step(self._optimizer)
        self._scaler.update()
        self._optimizer.zero_grad()
        self.step += 1

    def _validate(self) -> None:
        if not self._held_out:
            return
        right, predicted, expected = self._count_words(self._held_out)[:, 1:].sum(axis=1)
        score = float(2 * right / max(predicted + expected, 1))
        # A tagger that finds nothing yet has not started, rather than stopped, improving.
        if score > self._best.score or not self._best.score:
            weights = {n: p.detach().to("cpu", copy=True) for n, p in self._trained.items()}
            self._best = _EarlyStopping(score, 0, weights)
        else:
            self._best.waited += 1

    def unlearnt_fields(self) -> list[str]:
        """The fields that the tagger predicts on no word of the windows that should teach them."""
        chosen: dict[int, Example] = {}
        for column in range(1, len(self._fields) + 1):
            teaching = (e for e in self._taught if (e.teaches | e.voted)[:, column].any())
            chosen |= {id(example): example for example in islice(teaching, _CHECKED_WINDOWS)}
        predicted = self._count_words(list(chosen.values()))[1, 1:]
        return [name for name, count in zip(self._fields, predicted, strict=True) if not count]

    @torch.no_grad()
    def _count_words(self, examples: list[Example]) -> np.ndarray:
        """(3, classes): the words rightly predicted, predicted, and expected, over all workers."""
        classes = len(self.model.class_weights)
        counts = np.zeros((3, classes), int)
        for example in examples[self.worker.rank :: self.worker.count]:
            chosen = to_classes(self.model.tagger([example.words])).argmax(1).cpu().numpy()
            predicted, expected = np.eye(classes, dtype=bool)[chosen], example.teaches
            counts += np.sum([predicted & expected, predicted, expected], axis=1)
        total = torch.tensor(counts, device=self.worker.device)
        if self.worker.count > 1:
            distributed.all_reduce(total)
        return total.cpu().numpy()

    def export(self, folder: Path) -> None:
        """Write the weights as a model folder holds them."""
        self.model.tagger.save(folder / TAGGER)
        if self.model.aggregator is not None:
            save_file(self.model.aggregator.state_dict(), folder / AGGREGATOR)

    def save(self, folder: Path) -> None:
        """Write all that a later `load` needs to go on as if nothing had happened."""
        tensors: dict[str, Tensor] = {f"model/{n}": p.detach() for n, p in self._trained.items()}
        tensors |= {f"best/{name}": weight for name, weight in self._best.weights.items()}
        for index, state in self._optimizer.state_dict()["state"].items():
            tensors |= {f"{index}/{name}": tensor for name, tensor in state.items()}
        save_file(tensors, folder / "state.safetensors")
        progress = [self.step, self._best.score, self._best.waited, self._scaler.state_dict()]
        (folder / "progress.json").write_text(json.dumps(progress))

    def load(self, folder: Path) -> None:
        parts: dict[str, dict[str, Tensor]] = {}
        for key, tensor in load_file(folder / "state.safetensors").items():
            part, name = key.split("/")
            parts.setdefault(part, {})[name] = tensor.clone()
        self.step, score, waited, scaler = json.loads((folder / "progress.json").read_text())
        self._best = _EarlyStopping(score, waited, parts.pop("best", {}))
        self.model.load_state_dict(parts.pop("model"), strict=False)
        moments = {int(index): state for index, state in parts.items()}
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": moments})
        self._scaler.load_state_dict(scaler)


def _class_weights(tally: VoteTally) -> Floats:
    """Weigh rare classes up, or a field of one word a page would hardly count."""
    counts = tally.labelled + 1
    return ((counts.max() / counts) ** 0.5).clip(1, 20)


def _compute_type(precision: str, device: torch.device) -> torch.dtype:
    """With "auto", half precision where the hardware has it; emulating it is slower than fp32."""
    if precision == "auto" and device.type == "cuda":
        precision = "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    elif precision == "auto":
        features = torch.cpu.get_capabilities()
        precision = "bf16" if features.get("avx512_bf16") or features.get("amx_bf16") else "fp32"
    return {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}[precision]
