"""Rules for Indonesian restaurant receipts, from general knowledge and CORD's train documents."""

from decimal import Decimal
from typing import Any

from eigen_ray.rules import Page, Words, check, votes_for

SUBTOTAL = ["subtotal", "sub total", "subttl", "net sales"]
TAX = ["tax", "pajak", "pb1", "ppn", "vat", "p rest", "pjk", "pb 1"]
TOTAL = ["total", "due", "tl", "ttl", "jumlah"]
NOT_THE_TOTAL = r"(?i)item|qty|dis[ck]|change|kembali|cash|tunai|bayar|paid"
NOT_A_DISH = (
    r"(?i)^(food|beverages?|drinks?|others)\W*[\d.,]*$|\bdis[ck]|\bamount\b|^\W*[-+][A-Za-z]"
)


def prices(page: Page) -> Words:
    figures = page.search(r"\d[.,]\d{3}|\d{4}|\b\d{3}$|(?<![\d.,])0(?![\d.,%])")
    return page.typed("amount") & figures - page.matching(r"\d+-?[A-Za-z].*")


def price_beside(page: Page, captions: Words) -> Words:
    beside = (page.right_of(captions) & prices(page)).last_of_lines()
    alone = prices(page) - page.search(r"[A-Za-z]{3}").lines()
    return beside or page.after(captions, lines=1) & alone


def purchases(page: Page) -> Words:
    sums = page.phrase("subtotal", "total", similarity=0.75)
    sums |= page.one_of([*SUBTOTAL, *TOTAL, *TAX, "cash", "tunai", "items", "xitems"])
    first = (sums - page.top_lines(1)).first().lines()
    return page.words - first - page.after(first) - page.search(NOT_A_DISH).lines()


def total_captions(page: Page) -> Words:
    others = page.phrase(*SUBTOTAL, similarity=0.78).cells() | page.search(NOT_THE_TOTAL).cells()
    return page.phrase(*TOTAL, similarity=0.78) - others


@votes_for("subtotal", precision=0.95)
def beside_subtotal(page: Page) -> Words:
    return price_beside(page, page.phrase(*SUBTOTAL, similarity=0.78)).first()


@votes_for("subtotal", precision=0.75)
def total_before_tax(page: Page) -> Words:
    above_tax = total_captions(page) & page.before(beside_tax(page))
    again = total_captions(page) & page.after(beside_tax(page))
    return (
        price_beside(page, above_tax.first())
        if again and not beside_subtotal(page)
        else ~page.words
    )


@votes_for("subtotal", precision=0.8)
def beside_count_of_items(page: Page) -> Words:
    counts = page.search(r"(?i)^items\W*\d") & page.before(total_captions(page))
    return (page.right_of(counts) & prices(page)) if not beside_subtotal(page) else ~page.words


@votes_for("tax", precision=0.92)
def beside_tax(page: Page) -> Words:
    captions = page.phrase(*TAX, similarity=0.8) - page.search(r"(?i)incl|before|termasuk").lines()
    return price_beside(page, captions).last()


@votes_for("total", precision=0.92)
def beside_last_total(page: Page) -> Words:
    return price_beside(page, total_captions(page).last()).last()


@votes_for("total", precision=0.4)
def beside_any_total(page: Page) -> Words:
    return price_beside(page, total_captions(page))


@votes_for("items.amount", precision=0.9)
def last_price_of_line(page: Page) -> Words:
    return (prices(page) & purchases(page)).last_of_lines() - page.search("@")


@votes_for("items.description", precision=0.9)
def name_with_a_price(page: Page) -> Words:
    priced = last_price_of_line(page).lines()
    return names(page) & (priced | page.before(priced - names(page).lines(), lines=1))


@votes_for("items.description", precision=0.55)
def name_that_wraps(page: Page) -> Words:
    """A line with no count or sign of its own may carry on the name above."""
    options = page.search(r"(?i)^[-+*\d]|\b(less|hot|large|medium|small|no)\b").lines()
    return names(page) & page.after(name_with_a_price(page), lines=1) - options


def names(page: Page) -> Words:
    worded = page.matching(r".*[A-Za-z]{2}.*") - prices(page) - page.matching(r"(?i)rp\.?")
    rest = worded.cells() & page.right_of(worded) - prices(page) - page.matching("@")
    return (worded | rest) & purchases(page)


@check
def items_add_up(items: list[dict[str, Any]], subtotal: Decimal) -> bool:
    return not items or sum(row["amount"] or 0 for row in items) == subtotal


@check
def tax_is_the_lesser_part(tax: Decimal, total: Decimal) -> bool:
    return 2 * tax < total
