"""A record's mistakes, each with its likeliest cause."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal

from eigen_ray.evaluation.assessment import Assessment
from eigen_ray.evaluation.coverage import Coverage
from eigen_ray.evaluation.metrics import Metric, judge_values
from eigen_ray.labels.label import Label
from eigen_ray.record import Value
from eigen_ray.schema import Schema
from eigen_ray.values import comparable

Cause = Literal["OCR", "Candidate", "Model"]


@dataclass(frozen=True)
class Mistake:
    id: str
    name: str
    cause: Cause
    expected: str | None
    extracted: Value | None


def mistakes_of(
    assessment: Assessment, label: Label, schema: Schema, metric: Metric
) -> Iterator[Mistake]:
    """Where a field has many values, what was missed is paired in order with what was wrong."""
    record = assessment.record
    judged = list(judge_values(record, label, schema, metric)) if not record.error else []
    for name, counts in assessment.coverage.items():
        wrong = [value for own, value, right in judged if own == name and not right]
        found = [value for own, value, right in judged if own == name and right]
        missed = _missed(label, name, found, schema, metric)
        for number, (expected, value) in enumerate(zip_longest(missed, wrong)):
            yield Mistake(record.id, name, _cause(number, len(missed), counts), expected, value)


def _missed(
    label: Label, name: str, found: list[Value], schema: Schema, metric: Metric
) -> list[str]:
    if metric != "values":
        hits = {(value.page, frozenset(value.words)) for value in found}
        spans = [s for s in label.spans or () if s.field == name]
        return [
            f"words {min(s.words)} to {max(s.words)} of page {s.page}"
            for s in spans
            if (s.page, frozenset(s.words)) not in hits
        ]
    kind, missed = schema.classes[name].type, []
    left = Counter(comparable(kind, value.value) for value in found)
    for value in label.by_class()[name]:
        left[comparable(kind, value)] -= 1
        missed += [value] * (left[comparable(kind, value)] < 0)
    return missed


def _cause(number: int, missed: int, counts: Coverage) -> Cause:
    if number < min(counts.expected - counts.printed, missed):
        return "OCR"
    return "Candidate" if number < min(counts.expected - counts.proposed, missed) else "Model"
