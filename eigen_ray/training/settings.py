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

from eigen_ray.errors import EigenRayError
from eigen_ray.extraction.model import Method

Transfer = Literal["scratch", "fine-tune", "multi-domain"]

UNSEEN = 12
"""Pool documents, at most a quarter of them, that are kept to check the quick tagger on."""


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

    method: Method = "auto"
    seed: NonNegativeInt = 0
    backbone: str = "microsoft/layoutlm-base-uncased"
    layers: PositiveInt | None = None
    transfer: Transfer = "multi-domain"
    steps: PositiveInt | None = None
    shared_steps: PositiveInt | None = None
    batch_size: int | None = Field(default=None, ge=2)
    learning_rate: PositiveFloat | None = None
    precision: Literal["auto", "fp32", "bf16", "fp16"] = "auto"
    learn_rules: bool = True
    early_stopping: bool = False
    checkpoint_every: PositiveInt = 50
    pool_size: NonNegativeInt | None = None
    weights: LossWeights = LossWeights()

    @property
    def trains_tagger(self) -> bool:
        return self.method in ("supervised", "eigen")

    @property
    def trains_scorer(self) -> bool:
        return self.method == "scorer"

    @property
    def weighs_clues(self) -> bool:
        return self.method in ("auto", "clues")

    @property
    def learns_rules(self) -> bool:
        """Clues do the work of learnt rules, and do it worse with those beside them."""
        return self.learn_rules and self.method in ("vote", "cage", "eigen")

    @property
    def trains_network(self) -> bool:
        return self.trains_tagger or self.trains_scorer

    @property
    def fits_aggregator(self) -> bool:
        return self.method in ("cage", "eigen")

    @property
    def batch(self) -> int:
        """Windows for the tagger; candidates for the scorer."""
        return self.batch_size or (3 if self.trains_tagger else 256)

    @property
    def depth(self) -> int:
        return self.layers or 6

    @property
    def rate(self) -> float:
        return self.learning_rate or (1e-4 if self.trains_tagger else 3e-3)

    @property
    def pool_limit(self) -> int:
        """Unlabelled documents to read. By default, as many as the method has a use for."""
        if self.method == "supervised":
            return 4 * UNSEEN
        usual = 400 if self.weighs_clues or self.trains_scorer else 5000
        return usual if self.pool_size is None else self.pool_size

    def expect_sources(self, count: int) -> None:
        if count and not self.trains_network and self.method != "auto":
            raise EigenRayError(
                f"--method {self.method} learns nothing from other types. "
                "Use --method auto, scorer or eigen, or leave out --source."
            )
        if not count and self.transfer == "fine-tune":
            raise EigenRayError("--transfer fine-tune starts from another type. Give a --source.")

    def steps_for(self, labelled: int, *, shared: bool) -> int:
        usual = (
            150 * max(labelled / 10, 1) ** 0.3 if self.trains_tagger else 150 + 20 * labelled**0.5
        )
        return (shared and self.shared_steps) or self.steps or round(usual)
