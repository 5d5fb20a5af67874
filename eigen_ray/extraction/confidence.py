"""From all that is known of a value to the probability that it is right."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from pydantic import BaseModel
from scipy.special import expit, logit

from eigen_ray.document import Floats
from eigen_ray.extraction.case import Case
from eigen_ray.extraction.options import LOW_CONFIDENCE, UNFAMILIAR
from eigen_ray.models.voting import trust_rules
from eigen_ray.record import Record, Value

Signals = dict[str, float]

_UNSURE_OCR = 0.9
_HINTS = {
    "rules against": "rules disagree",
    "unsure OCR": "OCR is unsure",
    "unfamiliar": UNFAMILIAR,
}


class Calibration(BaseModel):
    """Of the values that pass `threshold`, at least `precision` are right, with some `certainty`.

    `weights` make log-odds of signals. `values` were judged to find them, and `passed` passed.
    """

    precision: float
    certainty: float
    weights: Signals
    threshold: float
    values: int
    passed: int


class Witness:
    """Gives the signals of one document's values."""

    def __init__(self, case: Case) -> None:
        self._case = case

    def signals(self, name: str, value: Value) -> Signals:
        page, column = value.page - 1, self._case.rules.schema.class_of(name)
        beliefs = self._beliefs[page][value.words]
        legibility = self._case.typed.document.pages[page].confidence[value.words].min()
        return {
            "always": 1,
            f"is {name}": 1,
            "score": float(logit(np.clip(value.confidence, 1e-3, 1 - 1e-4))) / 2,
            "rules for": float(beliefs[:, column].mean()),
            "rules against": float(np.delete(beliefs, [0, column], axis=1).sum(axis=1).mean()),
            "unsure OCR": float(min((1 - legibility) / (1 - _UNSURE_OCR) / 2, 2)),
            "length": float(np.log(max(len(value.text), 1) / 10)),
            "unfamiliar": float(UNFAMILIAR in value.review),
            "objections": len(objections(value)),
        }

    @cached_property
    def _beliefs(self) -> list[Floats]:
        """The rules' view, with words in the order that records count them."""
        pages = zip(self._case.votes, self._case.typed.layouts, strict=True)
        return [trust_rules(v, self._case.rules)[np.argsort(layout.order)] for v, layout in pages]


def objections(value: Value) -> list[str]:
    """The reasons for review that hold at any confidence: checks, and a second reading."""
    return [reason for reason in value.review if reason not in (LOW_CONFIDENCE, UNFAMILIAR)]


def calibrated(record: Record, case: Case, calibration: Calibration) -> Record:
    witness, weights = Witness(case), calibration.weights

    def judge(name: str, value: Value) -> Value:
        signals = witness.signals(name, value)
        confidence = float(expit(sum(weights.get(key, 0) * held for key, held in signals.items())))
        review = objections(value)
        if f"is {name}" not in weights:
            review.append("not calibrated: no label judged this field")
        elif confidence < calibration.threshold:
            review.append(f"not sure enough for {100 * calibration.precision:g}% precision")
            review += [hint for signal, hint in _HINTS.items() if signals[signal] >= 0.5]
        return replace(value, confidence=round(confidence, 4), review=review)

    return replace(record.map(judge), calibrated=True)
