"""Rules for Indonesian restaurant receipts, from general knowledge and CORD's train documents.

CORD's spans of sums and counts take in their captions.
"""

from eigen_ray.rules import Page, Words, votes_for

CAPTIONS = {
    "subtotal": ["subtotal", "sub total", "subttl", "net sales"],
    "tax": ["tax", "pajak", "pb1", "ppn", "vat", "p rest"],
    "service": ["service", "svc", "serv"],
    "discount": ["discount", "diskon", "disc", "voucher"],
    "rounding": ["rounding", "pembulatan"],
    "total": ["total", "due", "tl", "ttl", "jumlah"],
    "cash": ["cash", "tunai", "tendered", "bayar", "pay", "payment"],
    "change": ["change", "changed", "kembali", "kembalian", "cg"],
    "card": ["card", "debit", "debet", "bca", "visa", "master", "mandiri", "edc", "credit"],
    "wallet": ["ovo", "gopay", "flazz"],
    "count": ["qty", "item", "items", "xitems", "pcs"],
}
PRICE = r"(?i)@?(rp\.?)?(\d+([.,-]\d{3})+([.,]\d\d?)?|\d{4,}|0)[.,]?|rp\.?"


def captioned(page: Page, *names: str) -> Words:
    words = [word for name in names for word in CAPTIONS[name]]
    return page.phrase(*words, similarity=0.78).lines() - page.top_lines(1)


def items(page: Page) -> Words:
    first = captioned(page, "subtotal", "total", "tax", "cash", "count").first().lines()
    return page.words - first - page.after(first)


def line(page: Page, name: str, *unless: str) -> Words:
    return captioned(page, name) - captioned(page, *unless) - items(page)


def names(page: Page) -> Words:
    worded = page.matching(r".*[A-Za-z]{2}.*") - page.matching(PRICE)
    return (worded | worded.cells() & page.right_of(worded)) - page.matching(PRICE) & items(page)


@votes_for("menu_nm", precision=0.9)
def name_with_a_price(page: Page) -> Words:
    priced = page.matching(PRICE).lines()
    return names(page) & (priced | page.before(priced - names(page).lines(), lines=1))


@votes_for("menu_sub_nm", precision=0.6)
def name_without_a_price(page: Page) -> Words:
    return names(page) - name_with_a_price(page) - page.top_lines(1)


@votes_for("menu_cnt", precision=0.9)
def small_number(page: Page) -> Words:
    return page.matching(r"(?i)x?[1-9]\d?([.,]00?)?x?|x") & items(page) - names(page)


@votes_for("menu_price", precision=0.9)
def last_price_of_line(page: Page) -> Words:
    return page.matching(PRICE) & items(page) - earlier_price_of_line(page)


@votes_for("menu_unitprice", precision=0.85)
def earlier_price_of_line(page: Page) -> Words:
    figures = page.matching(PRICE) & page.search(r"\d")
    return figures & (~figures.last_of_lines() | page.search("@")) & items(page)


@votes_for("sub_total_subtotal_price", precision=0.95)
def subtotal(page: Page) -> Words:
    return line(page, "subtotal")


@votes_for("sub_total_tax_price", precision=0.95)
def tax(page: Page) -> Words:
    return line(page, "tax", "total", "subtotal")


@votes_for("sub_total_service_price", precision=0.95)
def service(page: Page) -> Words:
    return line(page, "service")


@votes_for("sub_total_discount_price", precision=0.85)
def discount(page: Page) -> Words:
    return line(page, "discount")


@votes_for("sub_total_etc", precision=0.85)
def rounding(page: Page) -> Words:
    return line(page, "rounding")


@votes_for("total_total_price", precision=0.88)
def total(page: Page) -> Words:
    return line(page, "total", "subtotal", "count", "discount", "change", "cash")


@votes_for("total_cashprice", precision=0.92)
def cash(page: Page) -> Words:
    return line(page, "cash", "change", "card", "wallet")


@votes_for("total_changeprice", precision=0.95)
def change(page: Page) -> Words:
    return line(page, "change", "service")


@votes_for("total_creditcardprice", precision=0.85)
def card(page: Page) -> Words:
    return line(page, "card", "wallet")


@votes_for("total_emoneyprice", precision=0.8)
def wallet(page: Page) -> Words:
    return line(page, "wallet")


@votes_for("total_menuqty_cnt", precision=0.75)
def count(page: Page) -> Words:
    return line(page, "count", "discount") - page.matching(r".*\d[.,]\d{3}")
