"""Training models."""

from collections.abc import Sequence
from pathlib import Path

from eigen_ray.api.arguments import pile_of
from eigen_ray.batch.listing import Documents
from eigen_ray.batch.summary import Summary
from eigen_ray.cluster.learning import Pile, learn
from eigen_ray.cluster.options import RunOptions
from eigen_ray.cluster.runner import Runner
from eigen_ray.errors import EigenRayError
from eigen_ray.extraction.model import model_destination
from eigen_ray.reading.ocr import OcrSettings
from eigen_ray.storage import Location, PathLike
from eigen_ray.training.settings import TrainingSettings
from eigen_ray.training.sources import Source


def train(
    type: PathLike,
    documents: Documents,
    *,
    labels: PathLike,
    out: PathLike,
    sources: Sequence[Source | PathLike] = (),
    settings: TrainingSettings | None = None,
    workers: int | None = None,
    ocr: OcrSettings | None = None,
    options: RunOptions | None = None,
) -> Summary:
    """Learn a model folder. Documents without a label are the unlabelled pool.

    `sources` are other labelled types to learn from, or the YAML files that name them.
    """
    with Runner(options) as runner:
        targets = {model_destination(out): pile_of(Source(type, documents, labels), ocr)}
        return _learn(runner, targets, sources, settings, workers, ocr, next(iter(targets)))


def train_many(
    targets: Sequence[Source | PathLike],
    *,
    out: PathLike,
    sources: Sequence[Source | PathLike] = (),
    settings: TrainingSettings | None = None,
    workers: int | None = None,
    ocr: OcrSettings | None = None,
    options: RunOptions | None = None,
) -> Summary:
    """Train the shared stage once, then each target's model side by side, as `out`/its name."""
    with Runner(options) as runner:
        piles: dict[Path, Pile] = {}
        for pile in (pile_of(Source.of(target), ocr) for target in targets):
            name = pile.kind.schema.name
            if piles.setdefault(model_destination(f"{out}/{name}"), pile) is not pile:
                raise EigenRayError(
                    f"Two targets are called {name!r}. Rename one in its type.yaml."
                )
        if not piles:
            raise EigenRayError("There is nothing to train. Name a target.")
        return _learn(runner, piles, sources, settings, workers, ocr, Path(out))


def _learn(
    runner: Runner,
    targets: dict[Path, Pile],
    sources: Sequence[Source | PathLike],
    settings: TrainingSettings | None,
    workers: int | None,
    ocr: OcrSettings | None,
    out: Path,
) -> Summary:
    settings = settings or TrainingSettings()
    settings.expect_sources(len(sources))
    piles = [
        pile_of(Source.of(source), ocr) for source in sources if settings.transfer != "scratch"
    ]
    work = runner.work_folder(Location.of(out))
    assert work is not None, "there is an output to put it beside"
    return learn(runner, targets, piles, settings, workers, work)
