"""Choosing the documents whose labels would speak for the most of the others."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix

from eigen_ray.batch.studies import Study
from eigen_ray.document import Document, Floats, Indices
from eigen_ray.errors import DocumentError
from eigen_ray.extraction.assignment import assign
from eigen_ray.extraction.extractor import Extractor
from eigen_ray.extraction.model import Model
from eigen_ray.extraction.proposers import options_from_votes
from eigen_ray.layout import Layout
from eigen_ray.reading.limits import Limits
from eigen_ray.record import Value
from eigen_ray.values import plain

_GRID = 4
_LEAST_DOUBT = 0.1  # A sure model can be wrong, so a new layout counts for something even then.


@dataclass(frozen=True)
class Profile:
    """`marks` are checksums of words with their places on the first page. `doubt` is 0 to 1."""

    id: str
    digest: str
    marks: Indices
    doubt: float = 1.0
    error: str | None = None

    @classmethod
    def of(cls, document: Document, extractor: Extractor) -> Self:
        layouts = (Layout(page) for page in document.pages if len(page))
        if (layout := next(layouts, None)) is None:
            return cls.failed(document, document.error)
        cells = (layout.boxes[:, :2] * _GRID).astype(int).tolist()
        marks = {
            zlib.crc32(f"{plain(text)} {place}".encode(errors="replace"))
            for text, cell in zip(layout.texts, cells, strict=True)
            if any(map(str.isalpha, text))
            for place in (cell, "anywhere")
        }
        doubt = _doubt(document, extractor) if extractor.model.card.training else 1
        return cls(document.id, document.digest, np.array(sorted(marks), np.int64), doubt)

    @classmethod
    def failed(cls, document: Document, error: str | None) -> Self:
        return cls(document.id, document.digest, np.zeros(0, np.int64), 0, error)


class Profiling(Study[Profile]):
    title = "Comparing documents"

    def __init__(self, model: Model, limits: Limits) -> None:
        super().__init__(partial(_profiling, model), {}, limits)
        self.uses_gpu = model.card.uses_tagger

    def _failed(self, document: Document, error: DocumentError) -> Profile:
        return Profile.failed(document, str(error))


def _profiling(model: Model) -> Callable[..., Profile]:
    extractor = Extractor(model)
    return lambda document, _: Profile.of(document, extractor)


def pick(pool: Sequence[Profile], labelled: Sequence[Profile], count: int) -> list[str]:
    """Greedy facility location: each pick brings the doubtful documents nearest to a label."""
    pool = [profile for profile in pool if len(profile.marks)]
    if not pool:
        return []
    likeness = _likeness([*pool, *labelled])[: len(pool)]
    covered = likeness[:, len(pool) :].max(axis=1, initial=0)
    likeness = likeness[:, : len(pool)]
    weights = np.array([max(profile.doubt, _LEAST_DOUBT) for profile in pool], np.float32)
    picked: list[int] = []
    for _ in range(min(count, len(pool))):
        # A document's own doubt counts once, or oddities would win and mislead the model.
        gains = weights @ (likeness - covered[:, None]).clip(0) + 1e-6 * weights
        gains[picked] = -1
        picked.append(int(gains.argmax()))
        covered = np.maximum(covered, likeness[:, picked[-1]])
    return [pool[number].id for number in picked]


def _likeness(profiles: Sequence[Profile]) -> Floats:
    """Cosines, in which a mark counts for more the fewer documents share it."""
    marks = np.concatenate([profile.marks for profile in profiles])
    _, columns, counts = np.unique(marks, return_inverse=True, return_counts=True)
    rows = np.repeat(np.arange(len(profiles)), [len(profile.marks) for profile in profiles])
    # What one document alone has is its contents, not its layout.
    weights = (np.log1p(len(profiles) / counts) * (counts > 1))[columns]
    weights /= np.sqrt(np.bincount(rows, weights**2)[rows]) + 1e-9
    held = csr_matrix((weights.astype(np.float32), (rows, columns)), (len(profiles), len(counts)))
    likeness = (held @ held.T).toarray()
    np.fill_diagonal(likeness, 1)
    return likeness


def _doubt(document: Document, extractor: Extractor) -> float:
    """The mean, over fields, of how far the model is from agreeing with itself and the rules."""
    (case,) = extractor.prepare([document])
    options = extractor.propose(case)
    record = extractor.choose(case, options)
    by_rules = assign(case.typed, options_from_votes(case), case.rules, {})

    def doubt(name: str, value: Value) -> float:
        theirs = [other.value for other in by_rules.values(name)]
        disputed = bool(value.review) or (bool(theirs) and value.value not in theirs)
        return max(1 - value.confidence, 0.5 * disputed)

    def doubt_of_absence(name: str) -> float:
        best = options[name][0].confidence if options[name] else 0
        return max(best, 0.5 * bool(by_rules.values(name)))

    doubts = [
        np.mean([doubt(name, value) for value in record.values(name)] or [doubt_of_absence(name)])
        for name in case.rules.schema.classes
    ]
    return float(np.mean(doubts))
