"""Fitting the aggregator alone, as `cage` does and as joint training starts."""

import numpy as np

from eigen_ray.models.aggregator import Aggregator, Beliefs
from eigen_ray.rules.analysis import VoteTally
from eigen_ray.rules.ruleset import RuleSet

# A belief weighs as much as this many labelled documents on which the rule fires.
_STATED_WEIGHT = 6
_DEFAULT_WEIGHT = 2


def fit_aggregator(rules: RuleSet, tally: VoteTally, guide_weight: float = 1.0) -> Aggregator:
    aggregator = Aggregator(beliefs(rules, tally))
    if len(rules):
        aggregator.fit(*tally.patterns(), tally.lessons(), guide_weight=guide_weight)
    return aggregator


def beliefs(rules: RuleSet, tally: VoteTally) -> Beliefs:
    """Blend what the rules' author believes with what the labels show."""
    patterns, counts = tally.patterns()
    fired = counts @ (patterns > 0)
    believed = np.array([rule.believed_precision for rule in rules.rules])
    weight = np.array([_STATED_WEIGHT if r.precision else _DEFAULT_WEIGHT for r in rules.rules])
    # The votes of one document stand or fall together, so count in documents' worth of votes.
    weight = weight * np.maximum(fired / np.maximum(tally.reached, 1), 1)
    precision = (tally.right + weight * believed) / (tally.judged + weight)

    share = (tally.labelled + 0.5) / max(tally.labelled.sum(), 1) * (tally.labelled.sum() > 0)
    # A field is at least as common as the right votes of any one of its rules.
    np.maximum.at(share, rules.classes, precision * fired / counts.sum())
    fields = share[1:].clip(0.5 / counts.sum())
    prior = np.r_[max(1 - fields.sum(), 0.02), fields]

    return Beliefs(
        classes=rules.classes,
        precision=precision.clip(0.01, 0.999),
        expected_score=np.array([rule.expected_score for rule in rules.rules]),
        continuous=np.array([len(set(column) - {0}) > 1 for column in patterns.T], bool),
        prior=prior / prior.sum(),
    )
