"""Combining votes with nothing learnt. Each function gives (words, classes) probabilities."""

import numpy as np

from eigen_ray.document import Floats
from eigen_ray.rules.ruleset import FULL_SCORE, RuleSet, Votes

_SILENCE = 0.5  # The weight of "no field" before any vote, so that more votes rank higher.


def trust_rules(votes: Votes, rules: RuleSet) -> Floats:
    """Take each rule at its believed precision: one vote alone gives that probability."""
    precision = np.array([rule.believed_precision for rule in rules.rules])
    doubt = np.log1p(-precision * votes / FULL_SCORE) @ _by_class(rules)
    odds = np.expm1(-doubt.clip(-30))
    odds[:, 0] += 1
    return odds / odds.sum(axis=1, keepdims=True)


def majority_vote(votes: Votes, rules: RuleSet) -> Floats:
    """One rule, one vote, whatever its precision or score."""
    counts = (votes > 0) @ _by_class(rules)
    counts[:, 0] += _SILENCE
    return counts / counts.sum(axis=1, keepdims=True)


def _by_class(rules: RuleSet) -> Floats:
    return np.eye(rules.schema.class_count)[rules.classes]
