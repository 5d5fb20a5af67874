"""How to train."""

from typing import Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
)

from eigen_ray.extraction.model import TAGGER_METHODS, Method


class LossWeights(BaseModel):
    """The weights of the joint loss's four terms."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    labels: NonNegativeFloat = 1.0
    likelihood: NonNegativeFloat = 1.0
    agreement: NonNegativeFloat = 1.0
    guide: NonNegativeFloat = 1.0


class TrainingSettings(BaseModel):
    """docs/training.md explains each setting."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    method: Method = "eigen"
    seed: NonNegativeInt = 0
    backbone: str = "microsoft/layoutlm-base-uncased"
    layers: PositiveInt = 6
    steps: PositiveInt = 150
    batch_size: int = Field(default=3, ge=2)
    learning_rate: PositiveFloat = 1e-4
    precision: Literal["auto", "fp32", "bf16", "fp16"] = "auto"
    early_stopping: bool = False
    checkpoint_every: PositiveInt = 50
    pool_size: NonNegativeInt = 5000
    weights: LossWeights = LossWeights()

    @property
    def trains_tagger(self) -> bool:
        return self.method in TAGGER_METHODS

    @property
    def fits_aggregator(self) -> bool:
        return self.method in ("cage", "eigen")
