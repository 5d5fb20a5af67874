"""What a `rules.py` imports."""

from eigen_ray.rules.checks import check
from eigen_ray.rules.page import Page
from eigen_ray.rules.rule import NO_FIELD, votes_for
from eigen_ray.rules.words import Scores, Words
from eigen_ray.schema import Kind

__all__ = ["NO_FIELD", "Kind", "Page", "Scores", "Words", "check", "votes_for"]
