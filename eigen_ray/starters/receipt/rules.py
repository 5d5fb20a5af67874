"""Rules for till receipts with English captions. Add what you know about yours."""

from decimal import Decimal
from typing import Any

from eigen_ray.rules import NO_FIELD, Page, Scores, Words, check, votes_for

LEGAL_FORMS = ["ltd", "limited", "llc", "inc", "plc", "gmbh", "sarl", "bv", "pty", "bhd"]
CONTACTS = ["tel", "phone", "fax", "email", "www", "vat no", "tax id", "gst id", "reg"]
TITLES = ["receipt", "invoice", "welcome", "copy", "duplicate", "thank you"]
AMOUNT_DUE = ["grand total", "total due", "amount due", "balance due", "to pay", "net total"]
SUBTOTAL = ["sub total", "total excl"]
TAXES = ["tax", "vat", "gst"]
PARTIAL_SUMS = ["sub total", "total items", "total qty", "total savings", "total tax", "excl"]
PAYMENTS = ["cash", "change", "card", "visa", "tendered"]
OTHER_DATES = ["until", "expires", "valid", "return by"]


def prices(page: Page) -> Words:
    return page.typed("amount") & page.search(r"\d[.,]\d\d")


def contact_details(page: Page) -> Words:
    return page.one_of(CONTACTS).lines() - page.typed("date")


def heading(page: Page) -> Words:
    """The first lines, less those that plainly give neither a name nor an address."""
    other = contact_details(page) | page.phrase(*TITLES) | page.typed("date") | prices(page)
    return page.top_lines(7 if page.is_first else 0) - other.lines()


def without_registration(page: Page, line: Words) -> Words:
    return line - page.search(r"\([^)]*\d{5}[^)]*\)")


def purchases(page: Page) -> Words:
    """The lines above the first of the sums."""
    sums = page.phrase("total", *SUBTOTAL, *AMOUNT_DUE).lines() & prices(page).lines()
    return page.before(sums.first()) - page.typed("date").lines()


def captioned_totals(page: Page) -> Words:
    caption = page.phrase("total", *AMOUNT_DUE) - page.phrase(*PARTIAL_SUMS).lines()
    beside = page.right_of(caption) & prices(page)
    return beside or page.below(caption, lines=1) & prices(page)


@votes_for("company", precision=0.95)
def line_with_legal_form(page: Page) -> Words:
    return without_registration(page, (page.one_of(LEGAL_FORMS) & heading(page)).first().lines())


@votes_for("company", precision=0.8)
def first_line_of_heading(page: Page) -> Words:
    names = heading(page) - page.typed("address").lines()
    return without_registration(page, names.first().lines())


@votes_for("address", precision=0.9)
def street_or_postcode(page: Page) -> Words:
    return (page.typed("address") & heading(page)).lines()


@votes_for("address", precision=0.9)
def from_street_to_postcode(page: Page) -> Words:
    lines = (page.typed("address") & heading(page)).lines()
    return lines | page.between(lines.first(), lines.last()) & heading(page)


@votes_for("date", precision=0.85)
def first_date(page: Page) -> Words:
    return (page.typed("date") - page.phrase(*OTHER_DATES).lines()).first()


@votes_for("date", precision=0.95)
def date_by_caption_or_time(page: Page) -> Words:
    clues = page.phrase("date") | page.search(r"\d:\d\d")
    return page.typed("date") & clues.lines() - page.phrase(*OTHER_DATES).lines()


@votes_for("total", precision=0.95)
def price_beside_amount_due(page: Page) -> Words:
    return page.right_of(page.phrase(*AMOUNT_DUE)) & prices(page)


@votes_for("total", precision=0.85)
def last_total_before_payment(page: Page) -> Words:
    totals = captioned_totals(page)
    payment = page.one_of(PAYMENTS) & page.after(totals.first())
    return (totals - page.after(payment.first())).last()


@votes_for("total", precision=0.75, expected_score=0.65)
def totals_further_down(page: Page) -> Scores:
    """Of several totals, the lower ones more likely include tax and rounding."""
    return captioned_totals(page).scored(page.boxes[:, 3])


@votes_for("subtotal", precision=0.95)
def price_beside_subtotal(page: Page) -> Words:
    return page.right_of(page.phrase(*SUBTOTAL)) & prices(page)


@votes_for("tax", precision=0.85)
def price_beside_tax(page: Page) -> Words:
    captions = page.one_of(TAXES) - page.phrase(*SUBTOTAL, "incl", "inclusive").lines()
    return (page.right_of(captions) & prices(page)).first()


@votes_for("items.amount", precision=0.85)
def last_price_of_an_item(page: Page) -> Words:
    line_ends = page.words - page.left_of(page.words)
    return prices(page) & purchases(page) & line_ends.cells()


@votes_for("items.description", precision=0.8)
def name_of_an_item(page: Page) -> Words:
    priced = (prices(page) & purchases(page)).lines()
    counts = page.search(r"(?i)^\d+ ?[x@]( |$)") | prices(page)
    unnamed = priced - (page.search(r"[A-Za-z]{3}") - counts).lines()
    return (priced | page.before(unnamed, lines=1)) - counts - unnamed


@votes_for(NO_FIELD, precision=0.97)
def contacts_and_payments(page: Page) -> Words:
    sums = page.one_of(PAYMENTS) | page.phrase("total items", "total qty", "total savings")
    return contact_details(page) | (sums.lines() & prices(page).lines())


@check
def sums_add_up(subtotal: Decimal, tax: Decimal, total: Decimal) -> bool:
    """Prices may include the tax already, and tills round to the smallest coin."""
    return min(abs(subtotal + tax - total), abs(subtotal - total)) < Decimal("0.05")


@check
def items_add_up(items: list[dict[str, Any]], subtotal: Decimal) -> bool:
    return not items or sum(row["amount"] or 0 for row in items) == subtotal
