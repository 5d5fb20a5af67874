"""From a corpus to a model folder, by any method."""

import logging
from pathlib import Path

from eigen_ray.batch.work import WorkFolder
from eigen_ray.cluster.runner import Runner
from eigen_ray.errors import EigenRayError
from eigen_ray.extraction.model import AGGREGATOR
from eigen_ray.rules.document_type import DocumentType
from eigen_ray.training.corpus import Corpus
from eigen_ray.training.settings import TrainingSettings

log = logging.getLogger(__name__)


class Fitter:
    """Made before any document is read, so that a run that cannot work fails at once."""

    def __init__(
        self, kind: DocumentType, settings: TrainingSettings, workers: int | None, runner: Runner
    ) -> None:
        self.settings, self._runner, self._workers = settings, runner, None
        if not kind.schema.fields:
            raise EigenRayError("Tables are not extracted yet. Add `fields` to type.yaml.")
        if not settings.trains_tagger:
            if not len(kind.rules):
                raise EigenRayError(
                    f"--method {settings.method} needs rules, and {kind.rules.origin} has none. "
                    "Write some, or use --method supervised."
                )
            return
        if runner.options.ray is not False:
            runner.connect()
            from eigen_ray.cluster.resources import training_workers

            self._workers = training_workers(workers)
            size = max(settings.batch_size, self._workers.count)
            self.settings = settings.model_copy(update={"batch_size": size})
        elif workers not in (None, 1):
            raise EigenRayError("Several workers need Ray. Leave out --no-ray or --workers.")
        from eigen_ray.models.backbone import load_backbone

        load_backbone(settings.backbone, layers=1)  # One download, rather than one a worker.

    def fit(self, corpus: Corpus, work: WorkFolder, folder: Path) -> None:
        """Put the method's weights, if it has any, in a folder."""
        if self.settings.trains_tagger:
            if unlearnt := self._train(corpus, work, folder):
                log.warning(
                    "The tagger predicts no %s, even on its own training pages. "
                    "Add labels or rules for that, or raise --steps.",
                    " and no ".join(unlearnt),
                )
            return
        rules = corpus.kind.rules
        voted = {rule.field for rule in rules.rules}
        if silent := [name for name in rules.schema.fields if name not in voted]:
            log.warning("No rule votes for %s, so this method never finds it.", " or ".join(silent))
        if self.settings.fits_aggregator:
            from safetensors.torch import save_file

            from eigen_ray.training.aggregation import fit_aggregator

            save_file(fit_aggregator(rules, corpus.tally()).state_dict(), folder / AGGREGATOR)

    def _train(self, corpus: Corpus, work: WorkFolder, folder: Path) -> list[str]:
        if not any(alignment.targets for _, alignment in corpus.labelled):
            raise EigenRayError(
                "No labelled value is found on its pages, so there is nothing to learn from. "
                "Check that the labels belong to these documents."
            )
        progress = self._runner.options.progress
        progress("Training", 0, self.settings.steps)
        if self._workers is not None:
            from eigen_ray.cluster.train import train_on_ray

            checkpoints = work.location / "checkpoints"
            return train_on_ray(corpus, self.settings, self._workers, checkpoints, folder, progress)
        from eigen_ray.training.loop import Trainer, Worker

        worker = Worker(lambda step: progress("Training", step, self.settings.steps))
        trainer = Trainer(corpus, self.settings, worker)
        trainer.run()
        trainer.export(folder)
        return trainer.unlearnt_fields()
