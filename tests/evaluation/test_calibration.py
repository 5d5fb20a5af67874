import numpy as np
import pytest
from scipy.special import expit

from eigen_ray.errors import EigenRayError
from eigen_ray.evaluation.calibration import Trial, calibrate, lower_bound


def drawn(rng, documents, skill=3.0):
    """A model whose scores are far too sure, with four values a document."""
    scores = rng.normal(0, 1.5, (documents, 4))
    return scores, rng.random(scores.shape) < expit(skill + 1.3 * scores)


def trials(scores, right):
    return [
        [Trial({"always": 1, "score": s, "objections": 0}, r) for s, r in zip(*pair, strict=True)]
        for pair in zip(scores, right, strict=True)
    ]


def test_the_promised_precision_holds_as_often_as_promised():
    rng, kept, passed = np.random.default_rng(0), [], []
    fresh, right = drawn(rng, 20_000)
    assert right.mean() < 0.9
    for _ in range(60):
        try:
            found = calibrate(trials(*drawn(rng, 100)), precision=0.95, certainty=0.9)
        except EigenRayError:
            continue
        confidence = expit(found.weights["always"] + found.weights["score"] * fresh)
        passes = confidence >= found.threshold
        kept.append(right[passes].mean() >= 0.95)
        passed.append(passes.mean())
        assert confidence.mean() == pytest.approx(right.mean(), abs=0.06)
    assert len(kept) >= 54
    assert np.mean(kept) >= 0.9
    assert np.mean(passed) > 0.55


def test_too_few_labels_are_told_from_too_poor_a_model():
    rng = np.random.default_rng(1)
    with pytest.raises(EigenRayError, match=r"5 labelled documents are too few.*about \d+ more"):
        calibrate(trials(*drawn(rng, 5, skill=9)), 0.95, 0.9)
    with pytest.raises(EigenRayError, match="more labels would not show it"):
        calibrate(trials(*drawn(rng, 200, skill=-2)), 0.95, 0.9)


def test_errors_that_come_together_count_for_less_evidence():
    owner = np.repeat(np.arange(100), 4)
    together, apart = owner >= 3, (np.arange(400) % 4 > 0) | (owner >= 12)
    assert together.sum() == apart.sum()
    assert lower_bound(together, owner, 0.9) < lower_bound(apart, owner, 0.9) - 0.01
    assert lower_bound(np.ones(45, bool), np.arange(45), 0.9) == pytest.approx(0.1 ** (1 / 45))
