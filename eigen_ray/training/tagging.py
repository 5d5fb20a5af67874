"""Teaching the tagger: one encoder, with a head and an aggregator for each type."""

import hashlib
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from eigen_ray.document import Floats
from eigen_ray.extraction.model import AGGREGATOR, TAGGER
from eigen_ray.models.backbone import load_backbone
from eigen_ray.models.tagger import Tagger, to_classes
from eigen_ray.rules.analysis import VoteTally
from eigen_ray.training.aggregation import fit_aggregator
from eigen_ray.training.batches import Batches
from eigen_ray.training.corpus import Corpus, well_covered
from eigen_ray.training.examples import Example, examples_of
from eigen_ray.training.joint import JointModel
from eigen_ray.training.stage import Course, Stage, Total

_AGGREGATOR_RATE = 1e-3
_CHECKED_WINDOWS = 6


class Domain(nn.Module):
    """One type's model and examples."""

    def __init__(self, corpus: Corpus, tagger: Tagger, stage: Stage) -> None:
        super().__init__()
        settings, rules, tally = stage.settings, corpus.kind.rules, corpus.tally()
        aggregator = None
        if settings.fits_aggregator and len(rules):
            aggregator = fit_aggregator(rules, tally)
        self.model = JointModel(tagger, aggregator, settings.weights, _class_weights(tally))
        self.classes = list(rules.schema.classes)

        def examples(documents: list[Any]) -> list[Example]:
            covered = well_covered(tally)
            return [e for d, a in documents for e in examples_of(d, a, tagger, rules, covered)]

        labelled, self.held_out = examples(corpus.labelled), examples(corpus.held_out)
        wanted = corpus.split_pool(settings.seed)[0][: stage.steps * settings.batch]
        pool = examples([(voted, None) for voted in wanted]) if aggregator else []
        self.taught = labelled + pool
        mask = tagger.tokenizer.mask_token_id
        self.batches = Batches(labelled, pool, settings.batch, settings.seed, mask)

    @torch.no_grad()
    def count_words(self, examples: list[Example]) -> np.ndarray:
        """(3, classes): the words rightly predicted, predicted, and expected."""
        classes = len(self.model.class_weights)
        counts = np.zeros((3, classes), int)
        for example in examples:
            chosen = to_classes(self.model.tagger([example.words])).argmax(1).cpu().numpy()
            predicted, expected = np.eye(classes, dtype=bool)[chosen], example.teaches
            counts += np.sum([predicted & expected, predicted, expected], axis=1)
        return counts[:, 1:]


class TaggerCourse(Course):
    mixes_precision = True

    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self._settings = settings = stage.settings
        encoder, tokenizer = load_backbone(settings.backbone, settings.depth)
        # A few documents use few words, and moving only those would part them from the rest.
        encoder.get_input_embeddings().requires_grad_(False)
        self.shared = nn.ModuleDict({"encoder": encoder})
        self.domains: list[Domain] = []
        for corpus in stage.corpora:
            tagger = Tagger(encoder, tokenizer, corpus.kind.schema.class_count)
            # Types with the same fields, such as one form in two languages, have one head.
            name = hashlib.sha256(str(corpus.kind.schema.classes).encode()).hexdigest()[:16]
            if name in self.shared:
                tagger.head = self.shared.get_submodule(name)  # type: ignore[assignment]
            self.shared[name] = tagger.head
            self.domains.append(Domain(corpus, tagger, stage))
        self._registered = nn.ModuleList(self.domains)
        self.shared.load_state_dict({n: torch.tensor(w) for n, w in stage.start.items()}, False)
        # Types take turns, evenly spread, each as often as its share.
        turns = [
            ((turn + 0.5) / share, number, turn)
            for number, share in enumerate(stage.shares)
            for turn in range(stage.steps)
        ]
        self._turns = [(self.domains[number], turn) for _, number, turn in sorted(turns)]

    def forward(self, step: int, rank: int = 0, workers: int = 1) -> Tensor:
        domain, turn = self._turns[step]
        return domain.model(domain.batches[turn], rank, workers)

    def rates(self) -> list[tuple[list[Tensor], float]]:
        encoder, *heads = self.shared.values()
        aggregators = [d.model.aggregator for d in self.domains if d.model.aggregator is not None]
        return [
            (list(encoder.parameters()), self._settings.rate),
            ([p for head in heads for p in head.parameters()], 10 * self._settings.rate),
            ([p for aggregator in aggregators for p in aggregator.parameters()], _AGGREGATOR_RATE),
        ]

    def validate(self, rank: int, workers: int, total: Total) -> float | None:
        counts = [total(d.count_words(d.held_out[rank::workers])) for d in self.domains]
        right, predicted, expected = np.hstack(counts).sum(axis=1)
        checked = any(domain.held_out for domain in self.domains)
        return float(2 * right / max(predicted + expected, 1)) if checked else None

    def unlearnt(self, rank: int, workers: int, total: Total) -> list[str]:
        (domain,) = self.domains
        chosen: dict[int, Example] = {}
        for column in range(1, len(domain.classes) + 1):
            teaching = (e for e in domain.taught if (e.teaches | e.voted)[:, column].any())
            chosen |= {id(example): example for example in islice(teaching, _CHECKED_WINDOWS)}
        predicted = total(domain.count_words(list(chosen.values())[rank::workers]))[1]
        return [name for name, count in zip(domain.classes, predicted, strict=True) if not count]

    def shared_state(self) -> dict[str, Tensor]:
        return {name: p.detach() for name, p in self.shared.named_parameters() if p.requires_grad}

    def export(self, folder: Path) -> None:
        (domain,) = self.domains
        domain.model.tagger.save(folder / TAGGER)
        if domain.model.aggregator is not None:
            save_file(domain.model.aggregator.state_dict(), folder / AGGREGATOR)


def _class_weights(tally: VoteTally) -> Floats:
    """Weigh rare classes up, or a field of one word a page would hardly count."""
    counts = tally.labelled + 1
    return ((counts.max() / counts) ** 0.5).clip(1, 20)
