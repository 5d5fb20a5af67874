"""Candidates with what the labels, or the aggregator, say about them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from eigen_ray.document import Floats
from eigen_ray.extraction.options import LIKELY, WordScores, options_from_words
from eigen_ray.labels.alignment import Alignment
from eigen_ray.models.aggregator import Aggregator
from eigen_ray.models.surroundings import Surroundings, Views, key_of
from eigen_ray.schema import Schema
from eigen_ray.training.corpus import VotedDocument
from eigen_ray.values import Place, TypedDocument

UNKNOWN = -1
_NEAR_MISS = 0.25  # Of the draws of wrong candidates, those that overlap a right one.


@dataclass(frozen=True)
class Answer:
    """One value of a class: the places that print it, and how sure that is."""

    places: list[Place]
    certainty: float = 1.0


Answers = dict[str, list[Answer]]
"""A class with no answers is absent. An answer with no places could be anywhere."""


@dataclass(frozen=True)
class Lessons:
    """A row for each candidate.

    `targets` (candidates, classes) is a probability, or UNKNOWN. `right` and `wrong`, of the same
    shape, say how much of a class's positive and negative examples each candidate stands for.
    """

    views: Views
    targets: Floats
    right: Floats
    wrong: Floats

    @classmethod
    def join(cls, parts: Sequence["Lessons"]) -> Self:
        views, *arrays = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(Views.join(views), *map(np.concatenate, arrays))


def labelled_answers(alignment: Alignment, schema: Schema) -> Answers:
    return {
        name: [Answer(t.places) for t in alignment.targets if t.field_class == column]
        + [Answer([])] * (not alignment.known[column])
        for column, name in enumerate(schema.classes, 1)
    }


def voted_answers(voted: VotedDocument, aggregator: Aggregator, schema: Schema) -> Answers:
    """The aggregator's soft labels. Rules that find nothing have missed, so say nothing."""
    document = TypedDocument(voted.document, schema.locale)
    scores = [WordScores(aggregator.predict(votes)) for votes in voted.votes]
    answers: Answers = {}
    for name, options in options_from_words(document, scores, schema, schema.classes).items():
        spec = schema.classes[name]
        likely = [o for o in options[: None if spec.many else 1] if o.confidence >= LIKELY]
        candidates = document.candidates(spec.type) if likely and not spec.many else []
        answers[name] = [] if likely else [Answer([])]
        for option in likely:
            value = option.mention.readings[0].value
            repeats = [m.place for m in candidates if m.readings[0].value == value]
            answers[name].append(Answer(repeats or [option.mention.place], option.confidence))
    return answers


def lessons_of(
    seen: Surroundings, answers: Answers, schema: Schema, most: int, rng: np.random.Generator
) -> Iterator[Lessons]:
    """For each type, the candidates that are or overlap an answer, and `most` of the others."""
    classes = schema.classes
    for kind in schema.kinds:
        keys = seen.keys(kind)
        targets = np.full((len(keys), len(classes)), UNKNOWN, np.float32)
        right, near = np.zeros_like(targets), np.zeros(targets.shape, bool)
        for column, name in enumerate(classes):
            if classes[name].type != kind:
                continue
            if all(answer.places for answer in answers[name]):
                targets[:, column] = 0
            for answer in answers[name]:
                hits = np.isin(keys, list(map(key_of, answer.places)))
                overlaps = seen.overlapping(kind, answer.places)
                near[:, column] |= overlaps
                # An answer that is no candidate does not make those around it wrong.
                targets[hits if hits.any() else overlaps, column] = (
                    answer.certainty if hits.any() else UNKNOWN
                )
                right[hits, column] = 1 / max(hits.sum(), 1)

        near &= targets == 0
        far = (targets == 0) & ~near
        kept = ((right > 0) | near).any(axis=1)
        spare = np.flatnonzero(far.any(axis=1) & ~kept)
        rows = np.r_[np.flatnonzero(kept), rng.permutation(spare)[:most]]
        near, far = near[rows], far[rows]
        wrong = _NEAR_MISS * near / near.sum(axis=0).clip(1) + far / far.sum(axis=0).clip(1)
        yield Lessons(seen.views(kind, rows), targets[rows], right[rows], wrong.astype(np.float32))
