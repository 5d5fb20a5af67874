"""Precision, recall and F1, by value or by words."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from operator import eq
from typing import Any, Literal

import numpy as np
from scipy.optimize import linear_sum_assignment

from eigen_ray.evaluation.coverage import Coverage
from eigen_ray.labels.label import Label
from eigen_ray.layout import runs
from eigen_ray.record import Record, Value
from eigen_ray.schema import Schema
from eigen_ray.values import comparable

Metric = Literal["values", "spans", "runs"]
_Comparison = tuple[str, list[Hashable], list[Hashable]]
"""A field's name, what was expected, and what was extracted."""


@dataclass(frozen=True)
class Score:
    right: int = 0
    expected: int = 0
    extracted: int = 0

    def __add__(self, other: "Score") -> "Score":
        return Score(*(mine + getattr(other, name) for name, mine in vars(self).items()))

    @property
    def precision(self) -> float:
        return self.right / max(self.extracted, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.expected, 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(self.expected + self.extracted, 1)


@dataclass(frozen=True)
class Evaluation:
    """`overall` sums the fields; a table's rows are scored apart, as "rows:NAME".

    `max_f1` is each field's F1 at the threshold that suits these documents best.
    """

    metric: Metric
    documents: int
    overall: Score
    by_name: dict[str, Score]
    errors: dict[str, str]
    coverage: dict[str, Coverage] = field(default_factory=dict)
    max_f1: dict[str, float] = field(default_factory=dict)

    @property
    def macro_max_f1(self) -> float:
        """The Glean paper's measure."""
        return sum(self.max_f1.values()) / max(len(self.max_f1), 1)

    def to_dict(self) -> dict[str, Any]:
        return {
            "metric": self.metric,
            "documents": self.documents,
            "f1": round(self.overall.f1, 4),
            "by_name": {name: round(s.f1, 4) for name, s in self.by_name.items() if s.expected},
            "counts": {name: vars(score) for name, score in self.by_name.items()},
            "macro_max_f1": round(self.macro_max_f1, 4),
            "max_f1": {name: round(f1, 4) for name, f1 in self.max_f1.items()},
            "coverage": {name: vars(counts) for name, counts in self.coverage.items()},
            "errors": self.errors,
        }


def metric_for(labels: Mapping[str, Label]) -> Metric:
    """Labels that are only spans score as spans."""
    return "values" if any(label.fields or label.tables for label in labels.values()) else "spans"


def score_records(
    records: Iterable[Record],
    labels: Mapping[str, Label],
    schema: Schema,
    metric: Metric | None = None,
) -> Evaluation:
    """Score the record of each labelled document."""
    metric = metric or metric_for(labels)
    scores: dict[str, Score] = defaultdict(Score)
    errors = {}
    for record in records:
        if record.error:
            errors[record.id] = record.error
        for name, expected, extracted in _compare(labels[record.id], record, schema, metric):
            right = (Counter(expected) & Counter(extracted)).total()
            scores[name] += Score(right, len(expected), len(extracted))
    names = [*schema.fields, *(f"rows:{table}" for table in schema.tables)]
    overall = sum((scores[name] for name in schema.fields if name in scores), Score())
    by_name = {name: scores[name] for name in names if name in scores}
    return Evaluation(metric, len(labels), overall, by_name, errors)


def max_f1(
    guesses: Iterable[Record], labels: Mapping[str, Label], schema: Schema, metric: Metric
) -> dict[str, float]:
    """The peak of each field's precision-recall curve."""
    judged: dict[str, list[tuple[float, bool]]] = defaultdict(list)
    wanted: Counter[str] = Counter()
    for record in guesses:
        label = labels[record.id]
        for name, expected, _ in _compare(label, record, schema, _of_values(metric)):
            wanted[name] += len(expected)
        for name, value, right in judge_values(record, label, schema, metric):
            judged[name].append((value.confidence, right))

    def peak(name: str) -> float:
        confidence, right = np.array(sorted(judged[name], reverse=True)).reshape(-1, 2).T
        f1 = 2 * np.cumsum(right) / (wanted[name] + np.arange(1, len(right) + 1))
        # No threshold can part equal scores.
        return float(f1[np.diff(confidence, append=-1) < 0].max(initial=0))

    return {name: peak(name) for name in schema.fields if wanted[name]}


def judge_values(
    record: Record, label: Label, schema: Schema, metric: Metric
) -> Iterator[tuple[str, Value, bool]]:
    """Each value that the label can judge, with its field or column, and whether it is right."""
    for name, expected, extracted in _compare(label, record, schema, _of_values(metric)):
        if name in schema.fields:
            left = Counter(expected)
            ranked = zip(record.values(name), extracted, strict=True)
            for value, key in sorted(ranked, key=lambda pair: -pair[0].confidence):
                yield name, value, left[key] > 0
                left[key] -= 1
        else:
            yield from _judge_cells(record, label, name.removeprefix("rows:"), expected, extracted)


def _judge_cells(
    record: Record, label: Label, table: str, expected: list[Any], extracted: list[Any]
) -> Iterator[tuple[str, Value, bool]]:
    """A cell is right if the labelled row most like its own has it."""
    shared = np.array([[sum(map(eq, a, b)) for b in expected] for a in extracted], int)
    pairs = linear_sum_assignment(shared.reshape(len(extracted), len(expected)), maximize=True)
    partner = dict(zip(*pairs, strict=True))
    for number, row in enumerate(record.tables[table]):
        for at, (column, cell) in enumerate(row.items()):
            if cell and all(column in given for given in label.tables[table]):
                right = number in partner and expected[partner[number]][at] == extracted[number][at]
                yield f"{table}.{column}", cell, right


def _of_values(metric: Metric) -> Metric:
    """A run is no one value, so spans serve."""
    return "spans" if metric == "runs" else metric


def _compare(label: Label, record: Record, schema: Schema, metric: Metric) -> Iterator[_Comparison]:
    if metric == "values":
        return _by_value(label, record, schema)
    return _by_words(label, record, schema, merge=metric == "runs")


def _by_value(label: Label, record: Record, schema: Schema) -> Iterator[_Comparison]:
    for name, expected in label.fields.items():
        kind = schema.fields[name].type
        extracted = [comparable(kind, value.value) for value in record.values(name)]
        yield name, [comparable(kind, value) for value in expected], extracted
    for name, rows in label.tables.items():
        columns = schema.tables[name].items()
        found = [{c: v.value for c, v in row.items() if v} for row in record.tables[name]]
        expected_rows, extracted_rows = (
            [tuple(comparable(f.type, row.get(c) or "") for c, f in columns) for row in side]
            for side in (rows, found)
        )
        yield f"rows:{name}", [*expected_rows], [*extracted_rows]


def _by_words(
    label: Label, record: Record, schema: Schema, *, merge: bool
) -> Iterator[_Comparison]:
    def keys(spans: Iterable[Any]) -> list[Hashable]:
        if not merge:
            return [(span.page, frozenset(span.words)) for span in spans]
        # The EIGEN paper cannot tell neighbouring spans of one class apart.
        words = sorted({(span.page, word) for span in spans for word in span.words})
        steps = np.array([page * 10**9 + word - at for at, (page, word) in enumerate(words)])
        return [tuple(words[run.start : run.stop]) for run in runs(steps)]

    for name in schema.fields if label.spans is not None else ():
        expected = [span for span in label.spans or () if span.field == name]
        yield name, keys(expected), keys(record.values(name))
