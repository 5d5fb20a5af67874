"""Where a labelled value is lost: in reading, among the candidates, or by the model."""

from dataclasses import dataclass

import numpy as np

from eigen_ray.labels.label import Label
from eigen_ray.labels.locating import Locator
from eigen_ray.schema import Kind, Schema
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
    document: TypedDocument, label: Label, schema: Schema, *, any_run: bool
) -> dict[str, Coverage]:
    """`any_run` is for models that score words, and so can propose any run of them as text."""
    locator, classes = Locator(document), schema.classes

    def cover(value: str, kind: Kind) -> Coverage:
        proposed = bool(locator.candidates(value, kind))
        proposed |= any_run and kind in FREE_KINDS and locator.is_run(value)
        return Coverage(1, proposed or locator.is_printed(value, kind), proposed)

    return {
        name: sum((cover(value, classes[name].type) for value in values), Coverage())
        for name, values in label.by_class().items()
    }


def span_coverage(
    document: TypedDocument, label: Label, schema: Schema, *, any_run: bool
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
        is_run = printed and any_run and kind in FREE_KINDS and words[-1] - words[0] < len(words)
        coverage[span.field] += Coverage(1, printed, is_run or (page, words) in offered[kind])
    return coverage
