"""Teaching the scorer: one vocabulary and encoder, with an embedding for each field."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from scipy.stats import mannwhitneyu
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from eigen_ray.document import Floats, Indices, Mask
from eigen_ray.extraction.model import SCORER
from eigen_ray.extraction.options import LIKELY
from eigen_ray.models.scorer import Scorer, field_keys
from eigen_ray.models.surroundings import NOBODY, Views
from eigen_ray.training.aggregation import fit_aggregator
from eigen_ray.training.candidates import (
    UNKNOWN,
    Answers,
    Lessons,
    labelled_answers,
    lessons_of,
    voted_answers,
)
from eigen_ray.training.corpus import Corpus, VotedDocument
from eigen_ray.training.stage import Course, Stage, Total

_VOCABULARY = 4000
_AMPLE = 200  # Labelled documents.
_RIGHT_SHARE = 0.25
_POOL_SHARE = 0.5
_LEAST_FIT = 0.1
_KEPT_WRONG = 60_000  # Of each type in a corpus; the steps could not show more.
_MOST_CHECKED = 4096
_HIDDEN_WORDS, _DROPPED_NEIGHBOURS, _JITTER = 0.1, 0.15, 0.1


class _Source:
    """Lessons to draw from, each class as often as the next."""

    def __init__(self, lessons: Lessons, rows: Indices) -> None:
        self.lessons, self.rows = lessons, rows
        right, wrong = (w / w.sum(axis=0).clip(1e-9) for w in (lessons.right, lessons.wrong))
        weights = (_RIGHT_SHARE * right + (1 - _RIGHT_SHARE) * wrong).sum(axis=1, dtype=float)
        self._cumulative = np.cumsum(weights)

    def draw(self, count: int, rng: np.random.Generator) -> Indices:
        return np.searchsorted(self._cumulative, rng.random(count) * self._cumulative[-1])


class ScorerCourse(Course):
    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self._settings = settings = stage.settings
        keys = list(dict.fromkeys(k for c in stage.corpora for k in field_keys(c.kind.schema)))
        self._names = list(stage.corpora[0].kind.schema.classes)
        self._sources: list[_Source] = []
        self._held_out: list[_Source] = []
        shares, taught = [], []
        for corpus, share in zip(stage.corpora, stage.shares, strict=True):
            schema = corpus.kind.schema
            rows = np.array([keys.index(key) for key in field_keys(schema)])
            labelled, held_out = (
                [(voted, labelled_answers(alignment, schema)) for voted, alignment in documents]
                for documents in (corpus.labelled, corpus.held_out)
            )
            pool = _answered_by_rules(corpus)
            taught.append([voted for voted, _ in labelled + pool])
            for documents, part in ((labelled, 1 - _POOL_SHARE * bool(pool)), (pool, _POOL_SHARE)):
                sources = _sources(documents, corpus, rows, settings.seed)
                self._sources += sources
                shares += [share * part] * len(sources)
            self._held_out += _sources(held_out, corpus, rows, settings.seed)
        self._shares = np.array(shares) / sum(shares)

        start = {name: torch.tensor(weight) for name, weight in stage.start.items()}
        fields = torch.tensor(keys)
        # A few documents would soon overwrite what many taught the encoder about layout.
        self._pliancy = min(len(stage.corpora[0].labelled) / _AMPLE, 1) if start else 1
        self.scorer = Scorer.inheriting(start, fields) if start else Scorer(_common(taught), fields)

    def forward(self, step: int, rank: int = 0, workers: int = 1) -> Tensor:
        rng = np.random.default_rng((self._settings.seed, step))
        counts = rng.multinomial(self._settings.batch, self._shares)
        drawn = [(s, s.draw(count, rng)) for s, count in zip(self._sources, counts, strict=True)]
        views, targets, repeated = self._gather(drawn)
        mine = slice(rank, None, workers)
        logits = self.scorer(_vary(views, rng)[mine])
        wanted = torch.tensor(targets[mine], device=logits.device).expand_as(logits)
        losses = binary_cross_entropy_with_logits(logits, wanted.clamp(0), reduction="none")
        # Not every place that prints a value stands for the field: favour those that look the part.
        fitting = _LEAST_FIT + (1 - _LEAST_FIT) * logits.detach().sigmoid().mean(dim=0)
        weights = torch.where(torch.tensor(repeated[mine], device=logits.device), fitting, 1)
        return workers * (losses * weights * (wanted != UNKNOWN)).sum() / len(views)

    def _gather(self, drawn: Sequence[tuple[_Source, Indices]]) -> tuple[Views, Floats, Mask]:
        """Some candidates, their targets for every field, and where a value has other places."""
        views = Views.join([source.lessons.views[picks] for source, picks in drawn])
        targets, right = np.full((2, len(views), len(self.scorer.fields)), UNKNOWN, np.float32)
        start = 0
        for source, picks in drawn:
            rows = slice(start, start := start + len(picks))
            targets[rows, source.rows] = source.lessons.targets[picks]
            right[rows, source.rows] = source.lessons.right[picks]
        return views, targets, (right > 0) & (right < 1)

    def _sample(self, sources: list[_Source]) -> tuple[Floats, Floats]:
        """Chances and targets for one fixed sample, which is the same on every worker."""
        rng = np.random.default_rng(self._settings.seed)
        views, targets, _ = self._gather(
            [(s, np.unique(s.draw(_MOST_CHECKED, rng))) for s in sources]
        )
        return self.scorer.chances(views), targets

    def rates(self) -> list[tuple[list[Tensor], float]]:
        scorer, rate = self.scorer, self._settings.rate
        embeddings: list[Tensor] = [
            scorer.words.weight,
            scorer.captions.weight,
            scorer.field_embeddings,
        ]
        encoder: list[Tensor] = [
            p for p in scorer.parameters() if all(p is not other for other in embeddings)
        ]
        return [(embeddings, rate), (encoder, rate * self._pliancy)]

    def validate(self, rank: int, workers: int, total: Total) -> float | None:
        """The area under the ROC curve."""
        if not self._held_out:
            return None
        chances, targets = self._sample(self._held_out)
        right, wrong = chances[targets > 0], chances[targets == 0]
        pairs = len(right) * len(wrong)
        return float(mannwhitneyu(right, wrong).statistic / pairs) if pairs else None

    def unlearnt(self, rank: int, workers: int, total: Total) -> list[str]:
        chances, targets = self._sample(self._sources)
        found = ((chances > LIKELY) & (targets > 0)).sum(axis=0)
        return [name for name, learnt in zip(self._names, found, strict=True) if not learnt]

    def shared_state(self) -> dict[str, Tensor]:
        return self.scorer.state_dict()

    def export(self, folder: Path) -> None:
        save_file(self.scorer.state_dict(), folder / SCORER)


Answered = list[tuple[VotedDocument, Answers]]


def _answered_by_rules(corpus: Corpus) -> Answered:
    rules = corpus.kind.rules
    if not len(rules) or not corpus.pool:
        return []
    aggregator = fit_aggregator(rules, corpus.tally())
    return [(voted, voted_answers(voted, aggregator, rules.schema)) for voted in corpus.pool]


def _sources(documents: Answered, corpus: Corpus, rows: Indices, seed: int) -> list[_Source]:
    """One source, or none if the documents teach nothing."""
    rng, most = np.random.default_rng(seed), max(_KEPT_WRONG // max(len(documents), 1), 40)
    schema = corpus.kind.schema
    parts = [
        lessons
        for voted, answers in documents
        for lessons in lessons_of(voted.surroundings, answers, schema, most, rng)
        if len(lessons.views)
    ]
    return [_Source(Lessons.join(parts), rows)] if parts else []


def _common(corpora: list[list[VotedDocument]]) -> Tensor:
    """The tokens in the greatest share of any one corpus's documents, and in two at least."""
    shares: Counter[int] = Counter()
    for documents in corpora:
        counts = Counter(
            token for voted in documents for token in set(voted.surroundings.tokens.tolist())
        )
        least = min(2, len(documents))
        shares |= Counter({t: n / len(documents) for t, n in counts.items() if n >= least})
    ranked = sorted(shares, key=lambda token: (-shares[token], token))
    return torch.tensor(sorted({0, *ranked[:_VOCABULARY]}))


def _vary(views: Views, rng: np.random.Generator) -> Views:
    """Hide words, drop neighbours and move everything a little, so that few pages go further."""
    hidden, dropped = rng.random((2, *views.tokens.shape))
    return replace(
        views,
        tokens=np.where((hidden < _HIDDEN_WORDS) & (views.tokens > 0), 1, views.tokens),
        shapes=np.where(dropped < _DROPPED_NEIGHBOURS, NOBODY, views.shapes),
        offsets=views.offsets + _JITTER * rng.standard_normal(views.offsets.shape, np.float32),
        traits=views.traits + _JITTER * rng.standard_normal(views.traits.shape, np.float32),
    )
