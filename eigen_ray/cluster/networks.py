"""Training a network's stages, under Ray Train or in this process."""

import logging
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from eigen_ray.batch.work import WorkFolder
from eigen_ray.cluster.runner import Runner
from eigen_ray.layout import Layout
from eigen_ray.progress import Progress
from eigen_ray.schema import Field
from eigen_ray.training.corpus import Corpus
from eigen_ray.training.settings import TrainingSettings

if TYPE_CHECKING:
    from eigen_ray.cluster.resources import Workers
    from eigen_ray.training.stage import Stage

log = logging.getLogger(__name__)


class Network:
    """Fails at once if the workers or the backbone cannot be had.

    `relied_on` says which fields the finished model will ask this network about.
    """

    def __init__(
        self,
        settings: TrainingSettings,
        workers: int | None,
        runner: Runner,
        relied_on: Callable[[Field], bool] = lambda field: True,
    ) -> None:
        self.settings, self._wanted, self._runner = settings, workers, runner
        self._relied_on = relied_on
        if (planned := self._workers()) and planned.count > settings.batch:
            self.settings = settings.model_copy(update={"batch_size": planned.count})
        if settings.trains_tagger:
            from eigen_ray.models.backbone import load_backbone

            load_backbone(settings.backbone, layers=1)  # One download, rather than one a worker.

    def train(
        self,
        targets: Sequence[Corpus],
        sources: Sequence[Corpus],
        work: WorkFolder,
        folders: Sequence[Path],
    ) -> None:
        """Run the regime's stages, and put each target's weights in its folder."""
        from safetensors.numpy import load

        from eigen_ray.training.stage import SHARED, Stage, shared_stage

        start, kept = {}, None
        if shared := shared_stage(targets, sources, self.settings):
            # Kept until the end, so that an interrupted run does not repeat the stage.
            kept = work.location / "checkpoints" / f"{shared.fingerprint()}.safetensors"
            if not kept.exists():
                with tempfile.TemporaryDirectory() as draft:
                    self._train(shared, "Training on all types", self._workers(), work, Path(draft))
                    kept.write(Path(draft, SHARED).read_bytes())
            start = load(kept.read())
        self._train_each([Stage([c], self.settings, start=start) for c in targets], work, folders)
        if self.settings.trains_tagger:
            from eigen_ray.training.quantising import add_quick_form

            for corpus, folder in zip(targets, folders, strict=True):
                _, unseen = corpus.split_pool(self.settings.seed)
                add_quick_form(
                    folder, [Layout(p) for voted in unseen for p in voted.document.pages]
                )
        if kept:
            kept.delete()

    def _workers(self, runs: int = 1) -> "Workers | None":
        if self._runner.options.ray is False:
            return None
        self._runner.connect()
        from eigen_ray.cluster.resources import training_workers

        return training_workers(self._wanted, runs)

    def _train_each(self, stages: list["Stage"], work: WorkFolder, folders: Sequence[Path]) -> None:
        """As many at a time as the cluster holds."""
        workers = self._workers(runs=len(stages))
        done, total = [0] * len(stages), sum(stage.steps for stage in stages)

        def train(number: int) -> None:
            def progress(title: str, step: int, _: int) -> None:
                done[number] = step
                self._runner.options.progress(title, sum(done), total)

            self._train(stages[number], "Training", workers, work, folders[number], progress)

        if workers is None or workers.runs == 1:
            for number in range(len(stages)):
                train(number)
        else:
            threads = ThreadPoolExecutor(workers.runs)
            try:
                list(threads.map(train, range(len(stages))))
            finally:
                threads.shutdown(wait=False, cancel_futures=True)

    def _train(
        self,
        stage: "Stage",
        title: str,
        workers: "Workers | None",
        work: WorkFolder,
        folder: Path,
        progress: Progress | None = None,
    ) -> None:
        show = progress or self._runner.options.progress

        def stepped(step: int) -> None:
            show(title, step, stage.steps)

        stepped(0)
        if workers:
            from eigen_ray.cluster.train import train_on_ray

            unlearnt = train_on_ray(stage, workers, work.location / "checkpoints", folder, stepped)
        else:
            from eigen_ray.training.loop import Trainer, Worker

            trainer = Trainer(stage, Worker(stepped))
            trainer.run()
            trainer.export(folder)
            unlearnt = trainer.unlearnt_fields()
        schema = stage.corpora[0].kind.schema
        if unlearnt := [name for name in unlearnt if self._relied_on(schema.classes[name])]:
            log.warning(
                "The %s model predicts no %s, even on its own training pages. "
                "Add labels or rules for that, or raise --steps.",
                schema.name,
                " and no ".join(unlearnt),
            )
