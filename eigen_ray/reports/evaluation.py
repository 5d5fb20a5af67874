"""The report on a model's scores."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from eigen_ray.evaluation.assessment import Assessment
from eigen_ray.evaluation.metrics import Evaluation, Score, judge_values, score_records
from eigen_ray.evaluation.mistakes import Mistake, mistakes_of
from eigen_ray.labels.label import Label
from eigen_ray.reports.album import Album, Snippet
from eigen_ray.reports.rendering import render
from eigen_ray.schema import Schema

_ADVICE = {
    "OCR": "The label is not in the words as read. Look at the scan, the OCR engine and the label.",
    "Candidate": "It is in the words, but was not offered. Look at its type and the locale.",
    "Model": "The model chose otherwise. Add labels, a rule or a check.",
}
_SHOWN = 18
_RESAMPLES = 1000
_ALL = "all fields"


def evaluation_page(
    evaluation: Evaluation,
    assessments: Sequence[Assessment],
    labels: Mapping[str, Label],
    schema: Schema,
    album: Album,
) -> str:
    def picture(mistake: Mistake) -> Snippet | None:
        value = mistake.extracted
        return album.snippet(mistake.id, value.page, [value.box]) if value else None

    metric, mistakes = evaluation.metric, {}
    found = [m for a in assessments for m in mistakes_of(a, labels[a.record.id], schema, metric)]
    for cause, advice in _ADVICE.items():
        own = [mistake for mistake in found if mistake.cause == cause]
        mistakes[cause] = advice, len(own), [(each, picture(each)) for each in own[:_SHOWN]]
    judged = [
        (value.confidence, not value.review, right)
        for each in assessments
        for _, value, right in judge_values(each.record, labels[each.record.id], schema, metric)
    ]
    return render(
        "evaluation.html",
        schema,
        evaluation=evaluation,
        scores=list(_scores(evaluation, assessments, labels, schema)),
        mistakes=mistakes,
        trained_on=sum(each.trained_on for each in assessments),
        calibrated=any(each.record.calibrated for each in assessments),
        **_curve(judged),
    )


def _scores(
    evaluation: Evaluation,
    assessments: Sequence[Assessment],
    labels: Mapping[str, Label],
    schema: Schema,
) -> Iterator[tuple[str, Score, list[float], Score]]:
    def named(scored: Evaluation) -> dict[str, Score]:
        return scored.by_name | ({_ALL: scored.overall} if schema.fields else {})

    metric, count = evaluation.metric, len(assessments)
    each = [named(score_records([a.record], labels, schema, metric)) for a in assessments]
    by_rules = named(score_records((a.by_rules for a in assessments), labels, schema, metric))
    draws = np.random.default_rng(0).multinomial(count, [1 / count] * count, _RESAMPLES)
    for name, score in named(evaluation).items():
        counts = [list(vars(scores.get(name, Score())).values()) for scores in each]
        right, expected, extracted = (draws @ np.array(counts)).T
        interval = np.quantile(2 * right / (expected + extracted).clip(1), [0.025, 0.975])
        yield name, score, interval.tolist(), by_rules[name]


def _curve(judged: list[tuple[float, bool, bool]]) -> dict[str, Any]:
    if not judged:
        return {"curve": []}
    confidence, passes, right = np.array(sorted(judged, key=lambda each: -each[0])).T
    counts = np.arange(1, len(judged) + 1)
    points = np.c_[counts / len(judged), np.cumsum(right) / counts]
    points = points[np.diff(confidence, append=-1) < 0]  # No threshold parts equal scores.
    points = np.vstack([[0, points[0, 1]], points[:: len(points) // 400 + 1], points[-1]])
    unreviewed = passes.mean(), passes @ right / max(passes.sum(), 1)
    lowest = min(points[:, 1].min(), unreviewed[1] if passes.any() else 1, 0.95)
    return {"curve": points.tolist(), "unreviewed": unreviewed, "floor": int(20 * lowest) / 20}
