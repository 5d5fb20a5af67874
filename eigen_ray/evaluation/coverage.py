"""Where a labelled value is lost: in reading, among the candidates, or by the model."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from eigen_ray.labels.label import Label
from eigen_ray.labels.locating import Locator
from eigen_ray.schema import Schema
from eigen_ray.values import FREE_KINDS, TypedDocument


@dataclass(frozen=True)
class Coverage:
    """Of the `expected` values, those `printed` in the words, and those `proposed` to the model."""

    expected: int = 0
    printed: int = 0
    proposed: int = 0

    def __add__(self, other: "Coverage") -> "Coverage":
        return Coverage(*(mine + getattr(other, name) for name, mine in vars(self).items()))


def value_coverage(
    document: TypedDocument, label: Label, schema: Schema, any_run: Collection[str]
) -> dict[str, Coverage]:
    """`any_run` has the classes that are scored by the word, so that any run can be their text."""
    locator, classes = Locator(document), schema.classes

    def cover(value: str, name: str) -> Coverage:
        kind = classes[name].type
        proposed = bool(locator.candidates(value, kind))
        proposed |= name in any_run and kind in FREE_KINDS and locator.is_run(value)
        return Coverage(1, proposed or locator.is_printed(value, kind), proposed)

    return {
        name: sum((cover(value, name) for value in values), Coverage())
        for name, values in label.by_class().items()
    }


def span_coverage(
    document: TypedDocument, label: Label, schema: Schema, any_run: Collection[str]
) -> dict[str, Coverage]:
    offered = {
        kind: {(m.place.page, m.place.words) for m in document.candidates(kind)}
        for kind in schema.kinds
    }
    coverage = dict.fromkeys(schema.fields, Coverage())
    for span in label.spans or ():
        kind, page = schema.fields[span.field].type, span.page - 1
        words: tuple[int, ...] = ()
        if page < len(document.layouts):
            words = tuple(
                np.flatnonzero(np.isin(document.layouts[page].order, span.words)).tolist()
            )
        printed = len(words) == len(set(span.words))
        is_run = printed and words[-1] - words[0] < len(words)
        is_run &= span.field in any_run and kind in FREE_KINDS
        coverage[span.field] += Coverage(1, printed, is_run or (page, words) in offered[kind])
    return coverage
