"""One spell of training, and what the loop asks of the network that it trains."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from torch import Tensor, nn

from eigen_ray.document import Floats
from eigen_ray.training.corpus import Corpus
from eigen_ray.training.settings import TrainingSettings

SHARED = "shared.safetensors"

Total = Callable[[np.ndarray], np.ndarray]
"""Sums an array over the workers."""


@dataclass(frozen=True)
class Stage:
    """A `shared` stage learns from any number of types, for later stages to `start` from.

    Any other has one corpus, and ends in that type's model.
    """

    corpora: Sequence[Corpus]
    settings: TrainingSettings
    shared: bool = False
    start: Mapping[str, np.ndarray] = field(default_factory=dict)

    @property
    def steps(self) -> int:
        documents = sum(len(corpus.labelled) for corpus in self.corpora)
        return self.settings.steps_for(documents, shared=self.shared)

    @property
    def shares(self) -> Floats:
        """Each corpus's part of the examples. In proportion to size, ten labels would be lost."""
        weights = np.sqrt([len(corpus.labelled) for corpus in self.corpora])
        return weights / weights.sum()

    def fingerprint(self) -> str:
        """Changes with anything that training sees."""
        corpora = [corpus.fingerprint() for corpus in self.corpora]
        digest = hashlib.sha256(f"{corpora} {self.settings} {self.shared}".encode())
        for name in sorted(self.start):
            digest.update(self.start[name].tobytes())
        return digest.hexdigest()[:16]


def shared_stage(
    targets: Sequence[Corpus], sources: Sequence[Corpus], settings: TrainingSettings
) -> Stage | None:
    """The stage that comes before each target's own, if the regime has one."""
    together = [*sources, *targets]
    if settings.transfer == "multi-domain" and len(together) > 1:
        return Stage(together, settings, shared=True)
    if settings.transfer == "fine-tune" and sources:
        return Stage(sources, settings, shared=True)
    return None


class Course(nn.Module):
    """A network with its examples. Each batch is a function of the seed and the step alone."""

    mixes_precision = False

    def forward(self, step: int, rank: int = 0, workers: int = 1) -> Tensor:
        """This worker's part of the loss, scaled so that the mean over workers is the whole."""
        raise NotImplementedError

    def rates(self) -> list[tuple[list[Tensor], float]]:
        """Groups of parameters, each with its peak learning rate."""
        raise NotImplementedError

    def validate(self, rank: int, workers: int, total: Total) -> float | None:
        """How well the held-out documents are learnt, if there are any. Higher is better."""
        raise NotImplementedError

    def unlearnt(self, rank: int, workers: int, total: Total) -> list[str]:
        """The classes that are predicted nowhere on the examples that should teach them."""
        raise NotImplementedError

    def shared_state(self) -> dict[str, Tensor]:
        """What a later stage starts from."""
        raise NotImplementedError

    def export(self, folder: Path) -> None:
        """Write the weights as a model folder holds them."""
        raise NotImplementedError
