"""Rules for laboratory reports in English. Add what you know about yours."""

from decimal import Decimal

from eigen_ray.rules import NO_FIELD, Page, Words, check, votes_for

CAPTIONS = [
    *("patient", "name", "age", "sex", "gender", "date of birth", "sample id", "lab no"),
    *("accession", "collected", "received", "reported", "report date", "referred by", "doctor"),
    *("specimen", "sample type"),
]
TEST = ["test", "investigation", "analyte", "parameter", "examination"]
RESULT = ["result", "value", "observed"]
RANGE = ["reference range", "normal range", "reference", "range", "interval"]


def headings(page: Page) -> Words:
    return page.one_of(TEST).lines() & page.one_of(RESULT).lines() - prose(page)


def prose(page: Page) -> Words:
    """Lines with seven words in a row, few of them in capitals, and what ends their sentence."""
    lines = page.search(r"(?:\b[a-z][a-z,.]* (?:\S+ )?){5}").lines()
    return lines | (page.after(lines, lines=1) & page.search(r"[a-z]{2}\.$").lines())


def results(page: Page) -> Words:
    end = (prose(page) & page.after(headings(page))).first().lines()
    return page.after(headings(page)) - end - page.after(end)


def details(page: Page) -> Words:
    return page.words - page.top_lines(2) - headings(page) - results(page) - prose(page)


def column(page: Page, names: list[str]) -> Words:
    return page.column_under((page.one_of(names) & headings(page)).cells()) & results(page)


def captions(page: Page) -> Words:
    return known_caption(page) | caption_with_colon(page)


@votes_for("field", precision=0.9)
def known_caption(page: Page) -> Words:
    return page.phrase(*CAPTIONS) & details(page)


@votes_for("field", precision=0.9)
def caption_with_colon(page: Page) -> Words:
    colons = page.matching(r"\D+:") & details(page)
    rest = page.value_after(colons)
    return colons | (colons.cells() - rest)


@votes_for("value", precision=0.9)
def after_caption(page: Page) -> Words:
    return page.value_after(captions(page)) - captions(page)


@votes_for("value", precision=0.85)
def under_caption(page: Page) -> Words:
    unanswered = captions(page) - after_caption(page).lines()
    return page.value_under(unanswered) & details(page) - captions(page)


@votes_for("text", precision=0.9)
def remarks(page: Page) -> Words:
    return prose(page)


@votes_for("results.test", precision=0.9)
def under_test(page: Page) -> Words:
    return column(page, TEST)


@votes_for("results.result", precision=0.9)
def under_result(page: Page) -> Words:
    return column(page, RESULT) & page.typed("measurement")


@votes_for("results.unit", precision=0.9)
def under_unit(page: Page) -> Words:
    return column(page, ["unit", "units"])


@votes_for("results.range", precision=0.9)
def under_range(page: Page) -> Words:
    return column(page, RANGE) & page.typed("measurement")


@votes_for(NO_FIELD, precision=0.95)
def column_headings(page: Page) -> Words:
    return headings(page)


@check(rows_of="results")
def result_is_one_number(result: Decimal | str) -> bool:
    return isinstance(result, Decimal)


@check(rows_of="results")
def range_runs_upward(range: Decimal | str) -> bool:
    low, _, high = str(range).partition(" - ")
    return not high or Decimal(low) < Decimal(high)
