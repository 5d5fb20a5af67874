"""Settling what `03/04/24` and `1.234` mean.

Conventions answer up to four questions:

- `date_order`: "DMY" or "MDY".
- `short_year`: whether a year of two digits stands "first" or "last".
- `point` and `comma`: whether that mark is the "decimal" one or sets off a "group".
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from babel import Locale
from babel.numbers import get_decimal_symbol

from eigen_ray.values.match import Reading

Conventions = Mapping[str, str]


@cache
def conventions_of(locale: str | None) -> Conventions:
    """
    >>> dict(conventions_of("de_DE"))
    {'short_year': 'last', 'date_order': 'DMY', 'point': 'group', 'comma': 'decimal'}
    """
    if locale is None:
        return {"short_year": "last"}
    order = re.sub("[^yMd]", "", Locale.parse(locale).date_formats["short"].pattern)
    point = get_decimal_symbol(locale) != ","
    return {
        "short_year": "first" if order[0] == "y" else "last",
        **({} if order[0] == "y" else {"date_order": "DMY" if order[0] == "d" else "MDY"}),
        "point": "decimal" if point else "group",
        "comma": "group" if point else "decimal",
    }


def learn_conventions(evidence: Iterable[Sequence[Reading]]) -> Conventions:
    """Take a majority among the values whose readings leave one answer to a question."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for readings in evidence:
        assumed = {pair for reading in readings for pair in reading.assumes.items()}
        answers = Counter(question for question, _ in assumed)
        for question, answer in assumed:
            if answers[question] == 1:
                votes[question][answer] += 1
    learnt = {}
    for question, counts in sorted(votes.items()):
        answer, count = counts.most_common(1)[0]
        if 2 * count > counts.total():
            learnt[question] = answer
    return learnt


def learn_marks(amounts: Sequence[Sequence[Reading]]) -> Conventions:
    """What one document's amounts show of points and commas.

    Money seldom has three decimals, so a stray `1.00 items` does not make fractions of a page
    full of `26.000`: a mark is decimal only if no more amounts leave that open than show it.
    """
    using = Counter(
        (question, len(readings) > 1)
        for readings in amounts
        for question in {q for r in readings for q, a in r.assumes.items() if a == "decimal"}
    )
    return {
        question: answer
        for question, answer in learn_conventions(amounts).items()
        if answer == "group" or using[question, False] >= using[question, True]
    }


def settle(readings: Sequence[Reading], conventions: Conventions) -> list[Reading]:
    """The readings that the conventions leave open, one for each distinct value."""
    for question, answer in conventions.items():
        fitting = [r for r in readings if r.assumes.get(question, answer) == answer]
        readings = fitting or readings
    distinct: dict[str, Reading] = {}
    for reading in readings:
        distinct.setdefault(reading.value, reading)
    return list(distinct.values())
