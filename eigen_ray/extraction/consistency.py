"""The likeliest combination of values that passes the checks."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from eigen_ray.rules.checks import Check

FAILURE_COST = math.log(1000)
"""Values must be this much less likely, together, for a failed check to be the better story."""

_BEAM = 256

Judge = Callable[[Check, list[Any]], bool | None]


@dataclass(frozen=True)
class Choice:
    """One value that a name could take, as checks see it. `cost` is its log loss to the best."""

    value: Any
    cost: float = 0.0


def reconcile(
    choices: Mapping[str, Sequence[Choice]], checks: Sequence[Check], judge: Judge
) -> tuple[dict[str, int], list[Check]]:
    """The choice for each name that the checks read, and the checks that fail even so.

    An absent value is the single choice None, so no check can add a value or remove one.
    """

    @cache
    def fails(number: int, picks: tuple[int, ...]) -> bool:
        check = checks[number]
        values = [choices[name][pick].value for name, pick in zip(check.names, picks, strict=True)]
        return judge(check, values) is False

    def failing(numbers: Sequence[int], picked: Mapping[str, int]) -> list[int]:
        return [n for n in numbers if fails(n, tuple(picked[name] for name in checks[n].names))]

    names = list(dict.fromkeys(name for check in checks for name in check.names))
    every, picked = range(len(checks)), dict.fromkeys(names, 0)
    if failing(every, picked):
        beam: list[tuple[float, dict[str, int]]] = [(0, {})]
        for count, name in enumerate(names, 1):
            seen = set(names[:count])
            due = [n for n in every if name in checks[n].names and seen >= set(checks[n].names)]
            grown = [
                (cost + choice.cost + FAILURE_COST * len(failing(due, further)), further)
                for cost, so_far in beam
                for pick, choice in enumerate(choices[name])
                for further in [so_far | {name: pick}]
            ]
            beam = sorted(grown, key=lambda state: state[0])[:_BEAM]
        picked = beam[0][1]
    return picked, [checks[number] for number in failing(every, picked)]
