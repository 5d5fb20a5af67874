"""From corpora to weights, by any method and regime."""

import logging
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from eigen_ray.batch.work import WorkFolder
from eigen_ray.cluster.runner import Runner
from eigen_ray.errors import EigenRayError
from eigen_ray.extraction.model import AGGREGATOR, CLUES, Method
from eigen_ray.progress import Progress
from eigen_ray.training.corpus import Corpus
from eigen_ray.training.settings import TrainingSettings

if TYPE_CHECKING:
    from eigen_ray.cluster.resources import Workers
    from eigen_ray.training.stage import Stage

log = logging.getLogger(__name__)


class Fitter:
    """Made before any document is read, so that a run that cannot work fails at once."""

    def __init__(self, settings: TrainingSettings, workers: int | None, runner: Runner) -> None:
        self.settings, self._runner, self._wanted = settings, runner, workers
        self._on_ray = runner.options.ray is not False
        if not self._on_ray and workers not in (None, 1):
            raise EigenRayError("Several workers need Ray. Leave out --no-ray or --workers.")
        if not settings.trains_network:
            return
        if (planned := self._workers()) and planned.count > settings.batch:
            self.settings = settings.model_copy(update={"batch_size": planned.count})
        if settings.trains_tagger:
            from eigen_ray.models.backbone import load_backbone

            load_backbone(settings.backbone, layers=1)  # One download, rather than one a worker.

    def fit(
        self,
        targets: Sequence[Corpus],
        sources: Sequence[Corpus],
        work: WorkFolder,
        folders: Sequence[Path],
    ) -> None:
        """Put each target's weights, if the method has any, in its folder."""
        if not self.settings.trains_network and not self.settings.weighs_clues:
            for corpus, folder in zip(targets, folders, strict=True):
                self._fit_to_votes(corpus, folder)
            return
        for corpus in (*sources, *targets):
            corpus.expect_values()
        fit = self._fit_network if self.settings.trains_network else self._fit_clues
        fit(targets, sources, work, folders)

    def _fit_clues(
        self,
        targets: Sequence[Corpus],
        sources: Sequence[Corpus],
        work: WorkFolder,
        folders: Sequence[Path],
    ) -> None:
        from eigen_ray.training.weighing import learn_clues, networks_needed

        wanted: dict[Method, dict[Path, Corpus]] = defaultdict(dict)
        for done, (corpus, folder) in enumerate(zip(targets, folders, strict=True)):
            self._runner.options.progress("Weighing clues", done, len(targets))
            clues, word_f1 = learn_clues(corpus)
            clues.save(folder / CLUES)
            self._runner.options.progress("Weighing clues", done + 1, len(targets))
            if untaught := corpus.untaught():
                log.warning(
                    "No label shows %s, and no rule votes for it, so it is never found.",
                    " or ".join(untaught),
                )
            for method in (
                networks_needed(corpus.kind.schema, word_f1, bool(sources))
                if self.settings.method == "auto"
                else ()
            ):
                wanted[method][folder] = corpus
        for method, corpora in wanted.items():
            settings = self.settings.model_copy(update={"method": method})
            fitter = Fitter(settings, self._wanted, self._runner)
            fitter.fit(list(corpora.values()), sources, work, list(corpora))

    def _fit_network(
        self,
        targets: Sequence[Corpus],
        sources: Sequence[Corpus],
        work: WorkFolder,
        folders: Sequence[Path],
    ) -> None:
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
        if kept:
            kept.delete()

    def _workers(self, runs: int = 1) -> "Workers | None":
        if not self._on_ray:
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
        if unlearnt:
            log.warning(
                "The %s model predicts no %s, even on its own training pages. "
                "Add labels or rules for that, or raise --steps.",
                stage.corpora[0].kind.schema.name,
                " and no ".join(unlearnt),
            )

    def _fit_to_votes(self, corpus: Corpus, folder: Path) -> None:
        rules = corpus.kind.rules
        if not len(rules):
            raise EigenRayError(
                f"--method {self.settings.method} needs rules, and {rules.origin} has none. "
                "Write some, or use --method auto."
            )
        voted = {rule.field for rule in rules.rules}
        if silent := [name for name in rules.schema.classes if name not in voted]:
            log.warning("No rule votes for %s, so this method never finds it.", " or ".join(silent))
        if self.settings.fits_aggregator:
            from safetensors.torch import save_file

            from eigen_ray.training.aggregation import fit_aggregator

            save_file(fit_aggregator(rules, corpus.tally()).state_dict(), folder / AGGREGATOR)
