"""One document as a model sees it."""

from dataclasses import dataclass
from functools import cached_property

from eigen_ray.extraction.options import WordScores
from eigen_ray.rules.ruleset import RuleSet, Votes
from eigen_ray.values import TypedDocument


@dataclass(frozen=True)
class Case:
    """`tags` has the tagger's scores for each page, if the model has a tagger."""

    typed: TypedDocument
    rules: RuleSet
    tags: list[WordScores]

    @cached_property
    def votes(self) -> list[Votes]:
        return self.rules.apply(self.typed)
