"""Fitting confidence, and finding the threshold above which values may pass unchecked."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import betaincinv, expit

from eigen_ray.document import Floats, Indices, Mask
from eigen_ray.errors import EigenRayError
from eigen_ray.extraction.confidence import Calibration, Signals

_FOLDS = 10
_STEPS = 40
_FIRST_GUESS = {"score": 1.0, "unsure OCR": -0.5, "objections": -1.0, "rules against": -0.5}
_STIFFNESS = 0.5


@dataclass(frozen=True)
class Trial:
    """One extracted value that a label judged."""

    signals: Signals
    right: bool


def calibrate(
    documents: Sequence[Sequence[Trial]], precision: float, certainty: float
) -> Calibration:
    """Thresholds are tested in a fixed order until one fails, so that many tests cost no certainty.

    Each document is scored by weights fitted without it.
    """
    trials = [trial for document in documents for trial in document]
    if not trials:
        raise EigenRayError("The model extracts nothing that these labels judge. Check them.")
    names = sorted({name for trial in trials for name in trial.signals})
    signals = np.array([[trial.signals.get(name, 0) for name in names] for trial in trials])
    right = np.array([trial.right for trial in trials])
    owner = np.repeat(np.arange(len(documents)), list(map(len, documents)))
    guess = np.array([_FIRST_GUESS.get(name, 0) for name in names])

    confidence = np.zeros(len(trials))
    for held in (owner % _FOLDS == fold for fold in range(_FOLDS)):
        confidence[held] = expit(signals[held] @ _fit(signals[~held], right[~held], guess))
    eligible = signals[:, names.index("objections")] == 0

    threshold = None
    for step in _thresholds(confidence[eligible], certainty):
        passed = eligible & (confidence >= step)
        if lower_bound(right[passed], owner[passed], certainty) < precision:
            break
        threshold = step
    if threshold is None:
        ranked = right[eligible][np.argsort(-confidence[eligible], kind="stable")]
        raise EigenRayError(_shortfall(ranked, len(documents), precision, certainty))
    return Calibration(
        precision=precision,
        certainty=certainty,
        weights=dict(zip(names, _fit(signals, right, guess).tolist(), strict=True)),
        threshold=threshold,
        values=len(trials),
        passed=int((eligible & (confidence >= threshold)).sum()),
    )


def lower_bound(right: Mask, owner: Indices, certainty: float) -> float:
    """Clopper and Pearson's bound, on fewer values as far as errors come together in documents."""
    share = right.mean()
    spread = (np.bincount(owner, right - share) ** 2).sum()
    clustering = spread / (len(right) * share * (1 - share)) if 0 < share < 1 else 1
    return float(_bound(share, len(right) / max(clustering, 1), certainty))


def _bound(share: Floats | float, count: Floats | float, certainty: float) -> Floats:
    return betaincinv(share * count + 1e-9, (1 - share) * count + 1, 1 - certainty)


def _thresholds(confidence: Floats, certainty: float) -> list[float]:
    """Downwards, from where the confidences themselves promise the best bound."""
    if not len(confidence):
        return []
    ranked, counts = np.sort(confidence)[::-1], np.arange(1.0, len(confidence) + 1)
    first = _bound(np.cumsum(ranked) / counts, counts, certainty).argmax()
    return ranked[np.unique(np.linspace(first, len(ranked) - 1, _STEPS).astype(int))].tolist()


def _fit(signals: Floats, right: Mask, guess: Floats) -> Floats:
    def loss(weights: Floats) -> tuple[float, Floats]:
        scores, moves = signals @ weights, weights - guess
        surprise = (np.logaddexp(0, scores) - right * scores).sum()
        slope = signals.T @ (expit(scores) - right) + _STIFFNESS * moves
        return surprise + _STIFFNESS / 2 * moves @ moves, slope

    return minimize(loss, guess, jac=True, method="L-BFGS-B").x


def _shortfall(ranked: Mask, documents: int, precision: float, certainty: float) -> str:
    """What it would take, if further documents are like these. `ranked` is surest first."""
    aim = f"{100 * precision:g}% precision"
    counts = np.arange(1.0, len(ranked) + 1)
    shares = np.cumsum(ranked) / counts
    for total in np.unique(np.ceil(documents * np.geomspace(1.1, 1000, 200))):
        # A run of luck among the few surest values promises nothing.
        bounds = _bound(shares, counts * total / documents, certainty)[len(ranked) // 4 :]
        if (bounds >= precision).any():
            return (
                f"{documents} labelled documents are too few to show {aim}. "
                f"Label about {math.ceil(total - documents)} more, and calibrate again."
            )
    return (
        f"Even the model's surest values fall short of {aim}, so more labels would not show it. "
        "Improve the model, or ask for a lower --precision."
    )
