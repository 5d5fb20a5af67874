"""The commands that train."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import eigen_ray
from eigen_ray.cli import arguments as given
from eigen_ray.cli.arguments import Shared, with_shared_options
from eigen_ray.cli.display import finish
from eigen_ray.extraction.model import Method
from eigen_ray.training.settings import LossWeights, TrainingSettings, Transfer

_DEFAULT = TrainingSettings()
_TERMS = LossWeights.model_fields
_tuning = functools.partial(Option, rich_help_panel="Tuning")


@dataclass(frozen=True)
class Training:
    method: Annotated[Method, Option(help="What to learn.")] = _DEFAULT.method
    source: Annotated[
        list[Path] | None,
        Option(metavar="FILE.yaml", help="Names another type, docs and labels to learn from."),
    ] = None
    transfer: Annotated[Transfer, Option(help="How to use the sources.")] = _DEFAULT.transfer
    seed: int = _DEFAULT.seed
    workers: Annotated[
        int | None, Option(min=1, help="Ray Train workers.", show_default="one a GPU, or one")
    ] = None
    steps: Annotated[int | None, _tuning(help="Updates.", show_default="by method")] = None
    shared_steps: Annotated[
        int | None, _tuning(help="Updates in the stage with sources.", show_default="as --steps")
    ] = None
    batch_size: Annotated[
        int | None, _tuning(help="Windows or candidates an update.", show_default="by method")
    ] = None
    learning_rate: Annotated[float | None, _tuning(show_default="by method")] = None
    backbone: Annotated[
        str, _tuning(help="A LayoutLM, LayoutLMv3 or BROS model: a folder, or a Hugging Face name.")
    ] = _DEFAULT.backbone
    layers: Annotated[
        int | None, _tuning(help="The backbone's layers to keep.", show_default="usually 6")
    ] = None
    precision: Annotated[Literal["auto", "fp32", "bf16", "fp16"], _tuning()] = _DEFAULT.precision
    learn_rules: Annotated[
        bool, _tuning(help="For fields without one, under vote, cage and eigen.")
    ] = _DEFAULT.learn_rules
    without_loss: Annotated[
        list[str] | None, _tuning(metavar="TERM", help=f"Switches off one of {', '.join(_TERMS)}.")
    ] = None
    early_stopping: Annotated[
        bool, _tuning("--early-stopping", help="Stop on a fifth of the labels; needs ten.")
    ] = False
    checkpoint_every: Annotated[int, _tuning(help="In steps.")] = _DEFAULT.checkpoint_every
    pool_size: Annotated[
        int | None, _tuning(help="The most unlabelled documents.", show_default="by method")
    ] = None

    @property
    def settings(self) -> TrainingSettings:
        chosen = {n: held for n, held in vars(self).items() if n in TrainingSettings.model_fields}
        if Path(self.backbone).is_dir():
            chosen["backbone"] = str(Path(self.backbone).absolute())
        weights = LossWeights(**dict.fromkeys(self.without_loss or (), 0))
        return TrainingSettings(**chosen, weights=weights)


@with_shared_options
def train(
    shared: Shared,
    training: Training,
    type: given.Type,
    docs: given.Docs,
    labels: Annotated[str, given.LABELS],
    out: Annotated[Path, Option(metavar="MODEL", help="The model folder to write.")],
) -> None:
    """Learn a model. Documents without a label are the unlabelled pool."""
    summary = eigen_ray.train(
        type,
        docs,
        labels=labels,
        out=out,
        sources=training.source or (),
        settings=training.settings,
        workers=training.workers,
        ocr=shared.ocr_settings,
        options=shared.options,
    )
    finish(summary.errors, f"Wrote {out}. Documents: {summary}.")


@with_shared_options
def train_many(
    shared: Shared,
    training: Training,
    targets: Annotated[
        list[Path], Argument(metavar="TARGET.yaml...", help="Files like those of --source.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="Gets a model folder for each target.")],
) -> None:
    """Train one shared stage, then a model for each of several types, side by side."""
    summary = eigen_ray.train_many(
        targets,
        out=out,
        sources=training.source or (),
        settings=training.settings,
        workers=training.workers,
        ocr=shared.ocr_settings,
        options=shared.options,
    )
    finish(summary.errors, f"Wrote {len(targets)} models in {out}. Documents: {summary}.")
