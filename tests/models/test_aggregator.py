from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit, softmax

from eigen_ray.models.aggregator import Aggregator, Beliefs

CLASSES = np.array([1, 1, 2, 0])
PATTERNS = np.array(list(product([0, 100], repeat=4)), np.uint8)


def aggregator(classes=CLASSES, precision=0.8, prior=(0.8, 0.15, 0.05), continuous=False):
    precision, score, continuous = (np.full(len(classes), x) for x in (precision, 0.85, continuous))
    return Aggregator(Beliefs(classes, precision, score, continuous, np.array(prior)))


def randomised(seed, **beliefs):
    model, generator = aggregator(**beliefs), torch.Generator().manual_seed(seed)
    for parameter in model.parameters():
        parameter.data = torch.randn(parameter.shape, generator=generator)
    return model.requires_grad_(False)


def enumerated(theta, prior):
    """P(votes, class) for all patterns, as products of potentials over their sum."""
    table = np.zeros((len(PATTERNS), len(prior)))
    for (row, votes), y in product(enumerate(PATTERNS), range(len(prior))):
        table[row, y] = np.prod([np.exp(theta[y, j]) if v else 1 for j, v in enumerate(votes)])
    return table / table.sum() if prior[0] is None else prior * table / table.sum(axis=0)


@given(st.integers(0, 1000))
def test_the_joint_and_the_precisions_match_enumeration(seed):
    model = randomised(seed)
    table = enumerated(model.theta.numpy(), softmax(model.prior_logits.numpy()))
    np.testing.assert_allclose(model(torch.tensor(PATTERNS)).exp(), table, rtol=1e-4)
    given_vote = (PATTERNS > 0).T @ table
    precision = given_vote[np.arange(4), CLASSES] / given_vote.sum(axis=1)
    right, wrong = model.log_precision()
    np.testing.assert_allclose([right.exp(), wrong.exp()], [precision, 1 - precision], atol=1e-5)


def test_tying_the_prior_to_theta_gives_the_papers_form():
    model = randomised(0)
    model.prior_logits.data = torch.nn.functional.softplus(model.theta).sum(1)
    table = enumerated(model.theta.numpy(), [None] * 3)
    np.testing.assert_allclose(model(torch.tensor(PATTERNS)).exp(), table, rtol=1e-4)


@given(st.integers(0, 1000), st.integers(2, 98))
def test_a_score_adds_its_beta_density(seed, score):
    votes = torch.tensor([[score, 0, 0, 0]])
    scored, plain = randomised(seed, continuous=True), randomised(seed)
    mean, concentration = (
        np.array([0.15, 0.85, 0.15]),
        np.exp(3 * np.tanh(scored.rho.numpy()[:, 0] / 3)),
    )
    density = stats.beta.logpdf(score / 100, mean * concentration, (1 - mean) * concentration)
    np.testing.assert_allclose((scored(votes) - plain(votes))[0], density, atol=1e-3)


def test_perfect_scores_do_not_make_the_likelihood_run_away():
    model = aggregator(continuous=True)
    model.fit(PATTERNS, np.ones(len(PATTERNS), int))
    assert model(torch.tensor(PATTERNS)).logsumexp(1).abs().max() < 20


def test_planted_precisions_are_recovered_though_the_guide_is_wrong():
    rng = np.random.default_rng(0)
    classes, prior = np.array([1, 1, 1, 2, 2, 2, 0]), np.array([0.7, 0.2, 0.1])
    rates = expit(rng.uniform(-4.5, -2, (3, 7)))
    rates[classes, np.arange(7)] = rng.uniform(0.4, 0.9, 7)
    truth = rng.choice(3, 200_000, p=prior)
    fired = rng.random((len(truth), 7)) < rates[truth]
    planted = np.array([(truth[fired[:, j]] == k).mean() for j, k in enumerate(classes)])
    assert abs(planted - 0.7).max() > 0.2

    model = aggregator(classes, precision=0.7, prior=(0.6, 0.2, 0.2))
    model.fit(*np.unique(fired * np.uint8(100), axis=0, return_counts=True), guide_weight=1e-3)
    np.testing.assert_allclose(model.log_precision()[0].exp().detach(), planted, atol=0.02)


@pytest.mark.parametrize("belief", [0.6, 0.95])
def test_the_guide_pulls_towards_the_believed_precision(belief):
    model = randomised(0, precision=belief).requires_grad_(True)
    model.fit(PATTERNS, np.ones(len(PATTERNS), int), guide_weight=1000)
    np.testing.assert_allclose(model.log_precision()[0].exp().detach(), belief, atol=0.02)


def test_agreeing_rules_win_and_silence_is_no_field():
    # The first two rules nearly always fire together, which makes either alone look like noise.
    patterns = (
        np.array([[0, 0, 0, 0], [1, 1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]) * 100
    )
    model = aggregator(precision=0.9, prior=(0.88, 0.1, 0.01, 0.01))
    model.fit(patterns, np.array([8000, 1000, 100, 100, 800]))
    assert model.predict(patterns).argmax(axis=1).tolist() == [0, 1, 1, 2, 0]


def test_labels_settle_a_conflict_between_rules_that_share_out_the_words():
    """Two rules find prices, never the same one. A rule for counts fires on some prices too."""
    classes = np.array([1, 1, 2])
    patterns = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 0, 1]], np.uint8) * 100
    counts, allowed = np.array([10, 60, 15, 15]), np.eye(3, dtype=bool)[[1, 1, 2, 1]]

    def verdict(lessons):
        model = aggregator(classes, prior=(0.02, 0.8, 0.18))
        model.fit(patterns, counts, lessons)
        return model.predict(patterns).argmax(axis=1).tolist()

    assert verdict(None)[3] == 2
    assert verdict((patterns, allowed, counts)) == [1, 1, 2, 1]
