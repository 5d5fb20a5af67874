"""A labeling function and what its author says about it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from eigen_ray.rules.page import Page
from eigen_ray.rules.words import Scores, Words

NO_FIELD = None
"""What a rule votes for to say that words belong to no field."""

DEFAULT_PRECISION = 0.8

Vote = TypeVar("Vote", bound=Words | Scores, covariant=True)


@dataclass(frozen=True)
class Rule(Generic[Vote]):
    function: Callable[[Page], Vote]
    field: str | None
    precision: float | None
    expected_score: float

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def believed_precision(self) -> float:
        # Certainty would let one rule silence all the others.
        return min(self.precision or DEFAULT_PRECISION, 0.99)

    def __call__(self, page: Page) -> Vote:
        return self.function(page)


def votes_for(
    field: str | None, *, precision: float | None = None, expected_score: float = 0.85
) -> Callable[[Callable[[Page], Vote]], Rule[Vote]]:
    """Make a function a rule. It runs once a page, and abstains on the words it leaves out.

    `precision` is the share of its votes that you believe right; labels refine it.
    `expected_score` is a typical score of a right vote, for a rule that returns `Scores`.
    """
    if callable(field):
        raise TypeError('name the field, as in @votes_for("total")')
    if precision is not None and not 0 < precision <= 1:
        raise ValueError(f"precision is a share from 0 to 1, not {precision}")
    if not 0 < expected_score < 1:
        raise ValueError(f"expected_score lies between 0 and 1, not at {expected_score}")
    return lambda function: Rule(function, field, precision, expected_score)
