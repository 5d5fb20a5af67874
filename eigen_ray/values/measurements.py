"""Laboratory results and their reference ranges."""

import re
from collections.abc import Iterator
from itertools import product

from eigen_ray.values.match import Match, Reading
from eigen_ray.values.numbers import FIGURES, MINUS, read_figures

_COMPARATORS = {"≤": "<=", "≥": ">=", "=<": "<=", "=>": ">="}
_FLAG = r"(?:HH|LL|H|L|High|Low|HIGH|LOW|\*)(?![\w/])"
_UNIT = (
    r"(?:(?:[x×] ?)?10(?:[\^*eE]\d\d?|[⁰¹²³⁴-⁹]+)|[A-Za-zµμ]{1,8})?(?:/[\wµμ]+(?:\.\d+ ?m[2²])?)+"
    r"|[%‰]|°[CF]|(?:[fpnµμumcdk]?[glm]|[fpnµμumd]L|[mµμu]?mol|m?IU|U|mEq|mmHg|kPa|bpm|sec|s|min)\b"
)
_MEASUREMENT = re.compile(
    rf"(?:(?P<comparator><=|>=|=<|=>|[<>≤≥]) ?|(?<![\w.,/^{MINUS}])(?<!\d:))"
    rf"(?P<sign>[{MINUS}])?(?P<low>(?>{FIGURES}))"
    rf"(?: ?(?:[{MINUS}]|to) ?(?P<high_sign>[{MINUS}])?\+?(?P<high>(?>{FIGURES})))?(?![-/:]\d)"
    rf"(?:[ \t]?(?P<flag>{_FLAG}))?(?:[ \t]?(?P<unit>{_UNIT}))?(?:[ \t](?P<late_flag>{_FLAG}))?"
)


def find_measurements(text: str, locale: str | None) -> Iterator[Match]:
    """
    >>> match = next(find_measurements("Ferritin <0.5 L µg/L", None))
    >>> match.readings[0].value, match.readings[0].details
    ('0.5', {'comparator': '<', 'unit': 'µg/L', 'flag': 'L'})
    """
    for hit in _MEASUREMENT.finditer(text):
        printed = {
            "comparator": _COMPARATORS.get(hit["comparator"], hit["comparator"]),
            "unit": hit["unit"],
            "flag": hit["flag"] or hit["late_flag"],
        }
        details = {name: detail for name, detail in printed.items() if detail}
        lows = _signed(hit["sign"], hit["low"])
        if hit["high"] is None:
            readings = [Reading(low.value, low.assumes, details) for low in lows]
        else:
            readings = [
                Reading(
                    f"{low.value} - {high.value}",
                    {**low.assumes, **high.assumes},
                    details | {"low": low.value, "high": high.value},
                )
                for low, high in product(lows, _signed(hit["high_sign"], hit["high"]))
                if all(high.assumes.get(key, held) == held for key, held in low.assumes.items())
            ]
        if readings:
            # A unit in a cell of its own is read, but left free to be a column.
            yield Match(hit.start(), hit.start() + len(hit[0].split("\t")[0]), tuple(readings))


def _signed(sign: str | None, figures: str) -> list[Reading]:
    # Unlike money, a result such as 1.025 more likely has three decimals than a group.
    readings = read_figures(figures)[:: -1 if "." in figures else 1]
    return [Reading(f"-{r.value}" if sign else r.value, r.assumes) for r in readings]
