"""Loading a `rules.py` and running it over a document."""

import ast
import hashlib
import sys
import traceback
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import redirect_stdout
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigen_ray.errors import DocumentError, EigenRayError
from eigen_ray.rules.checks import Check
from eigen_ray.rules.page import Page
from eigen_ray.rules.rule import Rule
from eigen_ray.rules.words import Scores, Words
from eigen_ray.schema import Schema
from eigen_ray.values import TypedDocument

Votes = NDArray[np.uint8]
"""(words, rules), in reading order: 0 abstains, and 1 to FULL_SCORE is the strength of a vote."""

FULL_SCORE = 100


class RuleSet:
    """The rules and checks in some source code. It travels between processes as that source."""

    def __init__(self, source: str, schema: Schema, origin: str = "rules.py") -> None:
        self.source, self.schema, self.origin = source, schema, origin
        loaded = self._load()
        self.rules = [rule for rule in loaded if isinstance(rule, Rule)]
        self.checks = [check for check in loaded if isinstance(check, Check)]
        for rule in self.rules:
            self._expect(
                f"Rule {rule.name!r}", "votes for unknown field", rule.field, schema.classes
            )
        for check in self.checks:
            culprit = f"Check {check.name!r}"
            self._expect(culprit, "reads unknown table", check.table, schema.tables)
            known = schema.tables[check.table] if check.table else [*schema.fields, *schema.tables]
            for name in check.names:
                self._expect(culprit, "reads unknown field", name, known)
        self.classes = np.array([schema.class_of(rule.field) for rule in self.rules], int)

    def __reduce__(self) -> tuple[type, tuple[str, Schema, str]]:
        return RuleSet, (self.source, self.schema, self.origin)

    def __len__(self) -> int:
        return len(self.rules)

    def apply(self, document: TypedDocument) -> list[Votes]:
        """The votes on each page."""
        pages = []
        for index, layout in enumerate(document.layouts):
            page = Page(document, index)
            votes = np.zeros((len(layout), len(self)), np.uint8)
            for column, rule in enumerate(self.rules if len(layout) else ()):
                try:
                    votes[:, column] = _strengths(rule(page))
                except Exception as error:
                    raise DocumentError(
                        "rule failed",
                        f"{rule.name!r} on page {page.number} of {document.document.id!r}: "
                        f"{self._describe(error)}. Fix the rule.",
                    ) from error
            pages.append(votes)
        return pages

    def passes(self, check: Check, values: Sequence[Any], document: str) -> bool | None:
        """A check's verdict on values that are None where absent, or None if it needs those."""
        arguments = check.arguments(values)
        if arguments is None:
            return None
        try:
            verdict = check(*arguments)
            if not isinstance(verdict, bool | np.bool_):
                raise TypeError(f"it returned {type(verdict).__name__}, not True or False")
        except Exception as error:
            raise DocumentError(
                "rule failed",
                f"{check.name!r} on {document!r}: {self._describe(error)}. Fix the check.",
            ) from error
        return bool(verdict)

    def _expect(self, culprit: str, fault: str, name: str | None, known: Collection[str]) -> None:
        if name is not None and name not in known:
            choices = f"Choose from {', '.join(known)}, or add" if known else "Add"
            raise EigenRayError(
                f"{culprit} in {self.origin} {fault} {name!r}. {choices} it to type.yaml."
            )

    def _load(self) -> list[Rule[Words | Scores] | Check]:
        # Named after its contents, so that the rules of two types never replace each other.
        digest = hashlib.sha256(self.source.encode()).hexdigest()[:16]
        module = ModuleType(f"eigen_ray_rules_{digest}")
        sys.modules[module.__name__] = module
        try:
            tree = ast.parse(self.source, self.origin)
            with redirect_stdout(sys.stderr):  # Standard output is for records.
                exec(compile(tree, self.origin, "exec"), vars(module))
        except Exception as error:
            raise EigenRayError(
                f"Cannot load the rules: {self._describe(error)}. Fix it."
            ) from error
        rules = list(
            {id(r): r for r in vars(module).values() if isinstance(r, Rule | Check)}.values()
        )
        defined = Counter(node.name for node in tree.body if isinstance(node, ast.FunctionDef))
        named = Counter(rule.name for rule in rules)
        for name in named:
            if max(defined[name], named[name]) > 1:
                raise EigenRayError(f"{self.origin} has two rules called {name!r}. Rename one.")
        return rules

    def _describe(self, error: Exception) -> str:
        if isinstance(error, SyntaxError):
            return f"{error.msg} ({self.origin}, line {error.lineno})"
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == self.origin]
        return f"{type(error).__name__}: {error} ({self.origin}{''.join(lines[-1:])})"


def _strengths(result: object) -> np.ndarray:
    if isinstance(result, Words):
        return result.mask * FULL_SCORE
    if not isinstance(result, Scores):
        raise TypeError(f"it returned {type(result).__name__}, not words from the page")
    if not ((result.values >= 0) & (result.values <= 1)).all():
        raise ValueError("scores must lie from 0 to 1")
    return np.ceil((result.values * FULL_SCORE).round(4))
