"""Choosing each field's values from its options, whichever model scored them."""

import math
from collections.abc import Mapping
from functools import partial

import numpy as np

from eigen_ray.extraction.consistency import FAILURE_COST, Choice, reconcile
from eigen_ray.extraction.options import LIKELY, Option, Options
from eigen_ray.record import Value
from eigen_ray.rules.checks import as_python
from eigen_ray.rules.ruleset import RuleSet
from eigen_ray.schema import Kind
from eigen_ray.values import TypedDocument, comparable

DEFAULT_THRESHOLD = 0.3
_RIVALS = 6  # The distinct values of a field that checks choose from.


def assign(
    document: TypedDocument, options: Options, rules: RuleSet, thresholds: Mapping[str, float]
) -> dict[str, list[Value]]:
    """The values of each field, in reading order. A value always comes from the page."""
    fields = rules.schema.fields
    likely = {
        name: [o for o in held if o.confidence >= thresholds.get(name, DEFAULT_THRESHOLD)]
        for name, held in options.items()
    }
    chosen = _side_by_side({name: likely[name] for name in fields if fields[name].many})
    rivals = {
        name: _rivals(document, options[name] if likely[name] else [], spec.type)
        for name, spec in fields.items()
        if not spec.many
    }

    def python(name: str, option: Option) -> object:
        return as_python(fields[name].type, document.settle(option.mention)[0].value)

    choices = {name: [Choice([python(name, o) for o in held])] for name, held in chosen.items()}
    for name, held in rivals.items():
        choices[name] = [Choice(python(name, o), _loss(o, held[0])) for o in held] or [Choice(None)]
    judge = partial(rules.passes, document=document.document.id)
    picked, failed = reconcile(choices, rules.checks, judge)

    chosen |= {name: held[picked.get(name, 0) :][:1] for name, held in rivals.items()}
    found = {}
    for name in fields:
        review = [f"failed check: {check.name}" for check in failed if name in check.names]
        if picked.get(name):
            review.append(
                f"chosen by checks over {document.settle(rivals[name][0].mention)[0].value}"
            )
        found[name] = [_value(document, option, review) for option in chosen[name]]
    return found


def _side_by_side(options: Options) -> Options:
    """Options for fields of many values, such that no word is in two; the likelier wins."""
    ranked = [(name, option) for name, held in options.items() for option in held]
    owners: dict[tuple[int, int], tuple[str, Option]] = {}
    chosen: Options = {name: [] for name in options}
    for name, option in sorted(ranked, key=lambda pair: -pair[1].confidence):
        place = option.mention.place
        words = [(place.page, word) for word in place.words]
        if all(owners[w][0] == name and _apart(owners[w][1], option) for w in words if w in owners):
            owners |= dict.fromkeys(words, (name, option))
            chosen[name].append(option)
    return {name: sorted(held, key=lambda o: o.mention.place) for name, held in chosen.items()}


def _apart(first: Option, second: Option) -> bool:
    """Whether two values share a word without sharing a character, as a range's dates do."""
    first, second = sorted((first, second), key=lambda option: option.mention.place)
    here, there = first.mention.place, second.mention.place
    return here.words[0] == there.words[0] and here.start + len(first.mention.text) <= there.start


def _rivals(document: TypedDocument, options: list[Option], kind: Kind) -> list[Option]:
    """The likeliest place of each of the likeliest values."""
    distinct: dict[object, Option] = {}
    for option in options:
        if len(distinct) == _RIVALS or _loss(option, options[0]) > FAILURE_COST:
            break
        distinct.setdefault(comparable(kind, document.settle(option.mention)[0].value), option)
    return list(distinct.values())


def _loss(option: Option, best: Option) -> float:
    return math.log(best.confidence / option.confidence)


def _value(document: TypedDocument, option: Option, review: list[str]) -> Value:
    mention = option.mention
    layout = document.layouts[mention.place.page]
    words = layout.order[list(mention.place.words)]
    boxes = layout.page.boxes[words].astype(float)
    reading, *others = document.settle(mention)
    doubts = [f"ambiguous: could also be {other.value}" for other in others]
    if option.confidence < LIKELY:
        doubts.append("low confidence")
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
