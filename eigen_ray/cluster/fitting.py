"""From corpora to weights, by any method."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from eigen_ray.batch.work import WorkFolder
from eigen_ray.cluster.networks import Network
from eigen_ray.cluster.runner import Runner
from eigen_ray.errors import EigenRayError
from eigen_ray.extraction.model import AGGREGATOR, CLUES
from eigen_ray.training.corpus import Corpus
from eigen_ray.training.settings import TrainingSettings

log = logging.getLogger(__name__)


class Fitter:
    """Made before any document is read, so that a run that cannot work fails at once."""

    def __init__(self, settings: TrainingSettings, workers: int | None, runner: Runner) -> None:
        if runner.options.ray is False and workers not in (None, 1):
            raise EigenRayError("Several workers need Ray. Leave out --no-ray or --workers.")
        self._network = Network(settings, workers, runner) if settings.trains_network else None
        self.settings = self._network.settings if self._network else settings
        self._workers, self._runner = workers, runner

    def fit(
        self,
        targets: Sequence[Corpus],
        sources: Sequence[Corpus],
        work: WorkFolder,
        folders: Sequence[Path],
    ) -> None:
        """Put each target's weights, if the method has any, in its folder."""
        if not self._network and not self.settings.weighs_clues:
            for corpus, folder in zip(targets, folders, strict=True):
                self._fit_to_votes(corpus, folder)
            return
        for corpus in (*sources, *targets):
            corpus.expect_values()
        if self._network:
            self._network.train(targets, sources, work, folders)
            return
        wanted: dict[TrainingSettings, dict[Path, Corpus]] = defaultdict(dict)
        for corpus, folder in zip(targets, folders, strict=True):
            for settings in self._fit_clues(corpus, folder, bool(sources)):
                wanted[settings][folder] = corpus
        for settings, corpora in wanted.items():
            relied_on = (lambda f: f.many) if settings.trains_tagger else (lambda f: not f.many)
            network = Network(settings, self._workers, self._runner, relied_on)
            network.train(list(corpora.values()), sources, work, list(corpora))

    def _fit_clues(self, corpus: Corpus, folder: Path, has_sources: bool) -> list[TrainingSettings]:
        """Gives the networks that are to help them."""
        from eigen_ray.training.weighing import learn_clues, networks_needed

        self._runner.options.progress("Weighing clues", 0, 1)
        clues, word_f1 = learn_clues(corpus)
        clues.save(folder / CLUES)
        self._runner.options.progress("Weighing clues", 1, 1)
        if untaught := corpus.untaught():
            log.warning(
                "No label shows %s, and no rule votes for it, so it is never found.",
                " or ".join(untaught),
            )
        needed = networks_needed(corpus, word_f1, self.settings, has_sources)
        return list(needed) if self.settings.method == "auto" else []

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
