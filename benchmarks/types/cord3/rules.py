"""Rules for Indonesian restaurant receipts, from general knowledge and CORD's train documents.

CORD's spans of sums and counts take in their captions.
"""

from eigen_ray.rules import Page, Words, votes_for

SUMS = r"(?i)t[o0]ta[l1i]|\b(subttl|tl|ttl|cash|tunai|due|tax|pajak|pb-?1|netto?|jumlah|bayar)\b"
COUNTS = r"(?i)item|qty|\bpcs|quantity"
MONEY = r"(?i)[-(@]*(rp\.?)?-?(\d+([.,-]\d{3})+([.,]\d\d?)?|\d{4,}|0([.,]00)?)[.,)]?|rp\.?|@"
COUNT = r"(?i)x?[1-9]\d?([.,]00?)?x?|x"


def sums(page: Page) -> Words:
    first = (page.search(SUMS) - page.top_lines(1)).first().lines()
    return first | page.after(first)


def counts(page: Page) -> Words:
    captions = page.search(COUNTS) - page.search(r"(?i)disc").lines() - page.top_lines(1)
    return captions.cells() | (page.right_of(captions) & page.matching(COUNT))


@votes_for("price", precision=0.95)
def price_of_an_item(page: Page) -> Words:
    return page.matching(MONEY) - sums(page) - page.left_of(dish_words(page))


@votes_for("price", precision=0.95)
def captioned_sum(page: Page) -> Words:
    return (sums(page) & page.search(r"\d").lines()) - counts(page)


@votes_for("price", precision=0.8)
def discount(page: Page) -> Words:
    return page.search(r"(?i)\bdis[ck]|\bamount").lines()


@votes_for("quantity", precision=0.9)
def count_of_an_item(page: Page) -> Words:
    named = dish_words(page)
    within_name = page.right_of(named) & named.cells()
    return page.matching(COUNT) - sums(page) - within_name


@votes_for("quantity", precision=0.9)
def count_of_all_items(page: Page) -> Words:
    return counts(page)


@votes_for("menu", precision=0.92)
def dish(page: Page) -> Words:
    others = count_of_an_item(page) | price_of_an_item(page) | counts(page) | discount(page)
    return page.words - sums(page) - others


def dish_words(page: Page) -> Words:
    return page.matching(r".*[A-Za-z]{2}.*") - page.matching(MONEY) - sums(page)
