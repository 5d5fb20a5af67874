import numpy as np
import pytest

from eigen_ray.models.voting import majority_vote, trust_rules
from eigen_ray.rules.ruleset import RuleSet
from eigen_ray.schema import Schema

RULES = RuleSet(
    """
from eigen_ray.rules import *
@votes_for("a", precision=0.95)
def strong(page): ...
@votes_for("b", precision=0.6)
def weak(page): ...
@votes_for("b", precision=0.6)
def weak_too(page): ...
@votes_for(NO_FIELD, precision=0.99)
def veto(page): ...
""",
    Schema(name="x", fields={"a": "text", "b": "text"}),
)
VOTES = np.array([[0, 0, 0, 0], [1, 0, 0, 0], [1, 1, 1, 0], [0, 1, 1, 1]], np.uint8) * 100


def test_trusted_rules_weigh_their_precision():
    chances = trust_rules(VOTES, RULES)
    assert chances.argmax(axis=1).tolist() == [0, 1, 1, 0]
    assert chances[1, 1] == pytest.approx(0.95)


def test_a_majority_counts_heads():
    assert majority_vote(VOTES, RULES).argmax(axis=1).tolist() == [0, 1, 2, 2]
