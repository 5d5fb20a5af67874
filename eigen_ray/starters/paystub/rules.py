"""Rules for pay statements with English captions. Add what you know about yours."""

from datetime import date
from decimal import Decimal
from typing import Any

from eigen_ray.rules import Kind, Page, Words, check, votes_for

TITLES = ["earnings statement", "pay stub", "payslip", "pay advice", "pay statement"]
NUMBER = ["employee id", "employee no", "employee number", "employee #", "staff number", "emp id"]
GROSS = ["gross", "total earnings", "total pay"]
WITHHELD = ["total deductions", "total withheld", "less deductions"]
NET = ["net pay", "net amount", "take home"]
YEARLY = ["ytd", "year to date"]
EARNINGS = ["earnings", "pay type", "payments", "description"]
DEDUCTIONS = ["deductions", "withholdings", "taxes"]
CURRENT = ["amount", "current", "this period"]


def value_of(page: Page, captions: Words, kind: Kind) -> Words:
    """What follows a caption or, where nothing does, what stands under it."""
    following = page.value_after(captions, kind)
    return following | page.value_under(captions - following.lines(), kind)


def sum_for_period(page: Page, captions: list[str]) -> Words:
    return value_of(page, page.phrase(*captions) - page.phrase(*YEARLY).cells(), "amount")


def period(page: Page) -> Words:
    """Both dates of a range."""
    first = value_of(page, page.one_of(["period"]), "date")
    return page.typed("date") & first.cells() if page.value_after(first, "date") else ~page.words


def column(page: Page, table: list[str], headings: list[str]) -> Words:
    """From a table's headings down to the next table or sum."""
    every = page.phrase(*CURRENT).lines() & page.phrase(*EARNINGS, *DEDUCTIONS).lines()
    every -= page.phrase(*GROSS, *WITHHELD, *NET).lines()
    own = (page.phrase(*table) & every).first().lines()
    sums = page.phrase(*GROSS, *WITHHELD, *NET).lines()
    end = ((every | sums) & page.after(own)).first().lines()
    return page.column_under((page.phrase(*headings) & own).first()) - end - page.after(end)


@votes_for("employer", precision=0.85)
def first_line(page: Page) -> Words:
    return (page.top_lines(3 if page.is_first else 0) - page.phrase(*TITLES).cells()).first()


@votes_for("employee", precision=0.9)
def name_by_caption(page: Page) -> Words:
    captions = page.one_of(["employee", "name", "paid to"]) - page.phrase(*NUMBER)
    # In a row of captions, what follows one is only the next.
    in_banner = page.value_after(captions).lines() - page.search(r"\d").lines()
    crowded = page.value_after(page.value_after(captions).cells()) & in_banner
    following = page.value_after(captions - crowded.lines())
    return (following or page.value_under(captions)).first()


@votes_for("employee_id", precision=0.95)
def number_by_caption(page: Page) -> Words:
    return value_of(page, page.phrase(*NUMBER), "identifier")


@votes_for("period_start", precision=0.9)
def start_of_period(page: Page) -> Words:
    captions = page.one_of(["period start", "period beginning", "start date", "from"])
    return period(page).first() or value_of(page, captions, "date")


@votes_for("period_end", precision=0.9)
def end_of_period(page: Page) -> Words:
    captions = page.one_of(["period end", "period ending", "end date", "to"])
    return period(page).last() or value_of(page, captions, "date")


@votes_for("pay_date", precision=0.95)
def date_paid(page: Page) -> Words:
    captions = page.phrase("pay date", "payment date", "check date", "paid on", "advice date")
    return value_of(page, captions, "date")


@votes_for("gross_pay", precision=0.9)
def gross(page: Page) -> Words:
    return sum_for_period(page, GROSS)


@votes_for("total_deductions", precision=0.9)
def withheld(page: Page) -> Words:
    return sum_for_period(page, WITHHELD)


@votes_for("net_pay", precision=0.9)
def net(page: Page) -> Words:
    return sum_for_period(page, NET)


@votes_for("earnings.description", precision=0.9)
def kind_of_earning(page: Page) -> Words:
    return column(page, EARNINGS, EARNINGS)


@votes_for("earnings.hours", precision=0.9)
def hours_worked(page: Page) -> Words:
    return column(page, EARNINGS, ["hours", "units"]) & page.typed("number")


@votes_for("earnings.rate", precision=0.9)
def hourly_rate(page: Page) -> Words:
    return column(page, EARNINGS, ["rate"]) & page.typed("amount")


@votes_for("earnings.amount", precision=0.9)
def amount_earned(page: Page) -> Words:
    return column(page, EARNINGS, CURRENT) & page.typed("amount")


@votes_for("deductions.description", precision=0.9)
def kind_of_deduction(page: Page) -> Words:
    return column(page, DEDUCTIONS, DEDUCTIONS)


@votes_for("deductions.amount", precision=0.9)
def amount_deducted(page: Page) -> Words:
    return column(page, DEDUCTIONS, CURRENT) & page.typed("amount")


@check
def period_runs_forward(period_start: date, period_end: date) -> bool:
    return period_start < period_end


@check
def net_is_gross_less_deductions(
    gross_pay: Decimal, total_deductions: Decimal, net_pay: Decimal
) -> bool:
    return gross_pay - abs(total_deductions) == net_pay


@check
def earnings_add_up(earnings: list[dict[str, Any]], gross_pay: Decimal) -> bool:
    return not earnings or sum(row["amount"] or 0 for row in earnings) == gross_pay


@check
def deductions_add_up(deductions: list[dict[str, Any]], total_deductions: Decimal) -> bool:
    withheld = sum(row["amount"] or 0 for row in deductions)
    return not deductions or abs(withheld) == abs(total_deductions)


@check(rows_of="earnings")
def hours_times_rate(hours: Decimal, rate: Decimal, amount: Decimal) -> bool:
    return abs(hours * rate - amount) <= (abs(hours) + 1) / 200
