"""Options as checks see them, and as records give them."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from eigen_ray.extraction.consistency import FAILURE_COST, Choice
from eigen_ray.extraction.options import LIKELY, LOW_CONFIDENCE, Option
from eigen_ray.record import Value
from eigen_ray.rules.checks import Check, as_python
from eigen_ray.schema import Kind
from eigen_ray.values import TypedDocument, comparable

_RIVALS = 6


class Rivals:
    """The likeliest place of each of the likeliest values of one field or cell; none if absent."""

    def __init__(self, document: TypedDocument, options: Iterable[Option], kind: Kind) -> None:
        self._document = document
        self._options: list[Option] = []
        self.choices: list[Choice] = []
        seen: set[object] = set()
        for option in options:
            best = self._options[0] if self._options else option
            cost = max(math.log(best.confidence / option.confidence), 0)
            if len(seen) == _RIVALS or cost > FAILURE_COST:
                break
            value = value_of(document, option)
            if comparable(kind, value) not in seen:
                seen.add(comparable(kind, value))
                self._options.append(option)
                self.choices.append(Choice(as_python(kind, value), cost))
        self.choices = self.choices or [Choice(None)]

    def chosen(self, pick: int, review: list[str]) -> Value | None:
        if not self._options:
            return None
        if pick:
            review = [
                *review,
                f"chosen by checks over {value_of(self._document, self._options[0])}",
            ]
        return to_value(self._document, self._options[pick], review)


def failures(checks: Sequence[Check], name: str) -> list[str]:
    return [f"failed check: {check.name}" for check in checks if name in check.names]


def value_of(document: TypedDocument, option: Option) -> str:
    return document.settle(option.mention)[0].value


def to_value(document: TypedDocument, option: Option, review: list[str]) -> Value:
    mention = option.mention
    layout = document.layouts[mention.place.page]
    words = layout.order[list(mention.place.words)]
    boxes = layout.page.boxes[words].astype(float)
    reading, *others = document.settle(mention)
    doubts = [f"ambiguous: could also be {other.value}" for other in others]
    doubts += [LOW_CONFIDENCE] if option.confidence < LIKELY else option.doubts
    return Value(
        value=reading.value,
        text=mention.text,
        page=mention.place.page + 1,
        box=np.r_[boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)].round(4).tolist(),
        words=words.tolist(),
        confidence=round(option.confidence, 4),
        review=doubts + review,
        details=dict(reading.details),
    )
