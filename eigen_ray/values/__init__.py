"""Typed values: one finder a type, which serves rules, label matching and output alike."""

from eigen_ray.values.conventions import Conventions, conventions_of, learn_conventions, settle
from eigen_ray.values.kinds import FREE_KINDS, NUMERIC_KINDS, comparable, find, parse, tidy
from eigen_ray.values.match import Match, Reading
from eigen_ray.values.mentions import Mention, Place, TypedDocument
from eigen_ray.values.spelling import plain

__all__ = [
    "FREE_KINDS",
    "NUMERIC_KINDS",
    "Conventions",
    "Match",
    "Mention",
    "Place",
    "Reading",
    "TypedDocument",
    "comparable",
    "conventions_of",
    "find",
    "learn_conventions",
    "parse",
    "plain",
    "settle",
    "tidy",
]
