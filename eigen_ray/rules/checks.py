"""Business checks: what must hold between the values of one document."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal, InvalidOperation
from typing import Any, overload

from eigen_ray.schema import Kind
from eigen_ray.values import NUMERIC_KINDS

Predicate = Callable[..., bool]


@dataclass(frozen=True)
class Check:
    """`names` has the field, table or column for each of the function's parameters.

    `defaults` stand in for absent values, by name. `table` makes it a check of each row.
    """

    function: Predicate
    names: tuple[str, ...]
    defaults: tuple[tuple[str, Any], ...]
    table: str | None

    @property
    def name(self) -> str:
        return self.function.__name__

    def __call__(self, *values: Any) -> bool:
        return self.function(*values)

    def arguments(self, values: Sequence[Any]) -> list[Any] | None:
        """The values with defaults filled in; None if one is absent, and nothing can be judged."""
        defaults = dict(self.defaults)
        given = list(zip(self.names, values, strict=True))
        if any(value is None and name not in defaults for name, value in given):
            return None
        return [defaults[name] if value is None else value for name, value in given]


@overload
def check(function: Predicate, /) -> Check: ...
@overload
def check(*names: str, rows_of: str | None = None) -> Callable[[Predicate], Check]: ...
def check(*names: Any, rows_of: str | None = None) -> Check | Callable[[Predicate], Check]:
    """Make a function a check. Its parameters are fields or tables, and it says if they agree.

    Give `names` where the fields' own are not Python names. With `rows_of`, the parameters are
    columns of that table, and each row is checked.

    >>> @check
    ... def adds_up(subtotal, total, tax=0):
    ...     return subtotal + tax == total
    >>> adds_up.names, adds_up.arguments([5, 5, None]), adds_up.arguments([5, None, 1])
    (('subtotal', 'total', 'tax'), [5, 5, 0], None)
    """
    if len(names) == 1 and callable(names[0]):
        return check()(names[0])

    def decorate(function: Predicate) -> Check:
        parameters = inspect.signature(function).parameters.values()
        given = names or tuple(parameter.name for parameter in parameters)
        if not given or len(given) != len(parameters):
            raise TypeError(f"check {function.__name__!r} needs a parameter for each of its fields")
        named = zip(given, parameters, strict=True)
        defaults = tuple((name, p.default) for name, p in named if p.default is not p.empty)
        return Check(function, given, defaults, rows_of)

    return decorate


def as_python(kind: Kind, value: str) -> date | Decimal | str:
    """A record's value as a check gets it. A measurement's range stays text."""
    try:
        if kind in NUMERIC_KINDS:
            return Decimal(value)
    except InvalidOperation:
        return value
    return date.fromisoformat(value) if kind == "date" else value
