"""Rules for Malaysian till receipts, from general knowledge and SROIE's train documents."""

import re

from eigen_ray.rules import NO_FIELD, Page, Words, votes_for

LEGAL_FORM = r"(?i)\bS[DO]N\b|SDN\.?\s*BHD|\bBHD\b|\bS/B\b|\bPLT\b|\bBERHAD\b"
TRADES = [
    *("enterprise", "trading", "restaurant", "restoran", "kedai", "perniagaan", "syarikat"),
    *("hardware", "mart", "pasaraya", "shop", "store", "cafe", "bakery", "pharmacy", "company"),
]
STREET = (
    r"(?i)(?<![a-z])(jalan|jln|lorong|lebuh|lebuhraya|persiaran|taman|tmn|bandar|kawasan|seksyen"
    r"|kampung|lot|level|floor|flr|blok|block|batu)(?![a-z])|^no\W*\d{1,4}(?![\d-]{3})"
)
STATE = (
    r"(?i)selangor|johor|kuala ?lumpur|perak|pahang|penang|pinang|melaka|kedah|sembilan|sabah"
    r"|sarawak|kelantan|terengganu|perlis|putrajaya|malaysia|darul|persekutuan"
)
POSTCODE = r"(?<![\w(-])\d{5},? ?[A-Za-z]{3}"
REGISTRATION = r"(?i)\(?\b[a-z]{0,3}\d{5,}[- ]{0,3}[a-z]\b\)?|\([^\d)]{0,14}\d{5,}.{0,4}\)"
CONTACT = (
    r"(?i)(?<![a-z])(tel|fax|phone|h/?p|e-?mail|gst|reg|roc|www|invoice|receipt"
    r"|co(mpany)?\W*(no|reg)|(owned|operated|managed) by)(?![a-z])"
)
FINAL_TOTAL = [
    *("grand total", "net total", "nett total", "total rounded", "rounded total", "final total"),
    *("total payable", "amount payable", "amt payable", "amount due", "total due", "net amt"),
    *("after rounding", "after adj", "total round", "to be paid", "net amount"),
]
OTHER_TOTALS = (
    r"(?i)sub.?total|excl|qty|quantity|items?\b|saving|disc|supplies|includes|included|point"
    r"|total (gst|tax)|(gst|tax) total|before|tender"
)


def header(page: Page) -> Words:
    """The lines above the first price, where the shop introduces itself."""
    first_price = prices(page).first().lines()
    return page.top_lines(12) - first_price - page.after(first_price)


def small_print(page: Page) -> Words:
    """Registration numbers, and contact details up to the end of their line."""
    captions = page.search(CONTACT)
    return page.search(REGISTRATION) | captions | page.right_of(captions)


def prices(page: Page) -> Words:
    return page.typed("amount") & page.search(r"\d[.,] ?\d\d(?!\d)")


def totals(page: Page) -> Words:
    """Prices captioned as a total, outside the tax summary."""
    summary = page.phrase("gst summary", "tax summary", "gst analysis")
    captioned = page.right_of(page.phrase("total", *FINAL_TOTAL, similarity=0.8))
    others = page.search(OTHER_TOTALS).lines() | page.after(summary, lines=4)
    return captioned & prices(page) - others - page.search(r"(?<!\d)0\.00")


def payments(page: Page) -> Words:
    means = page.one_of(["cash", "change", "visa", "master", "mastercard", "tendered", "tender"])
    return means - header(page)


def legal_form(page: Page) -> Words:
    """A legal form such as SDN BHD above the address; below it, it is a customer's."""
    return page.search(LEGAL_FORM) & header(page) - page.after(address_block(page).first())


def address_clues(page: Page) -> Words:
    clues = page.search(STREET) | page.search(POSTCODE) | page.search(STATE)
    return (clues & header(page)).lines() - page.search(LEGAL_FORM).lines()


def address_block(page: Page) -> Words:
    """From the first line with a street to the next that names the business or a contact."""
    start = (address_clues(page) & page.search(r"\d").lines()).first().lines()
    following = page.after(start)
    line_starts = page.words - page.right_of(page.words)
    breaks = small_print(page) & line_starts | page.search(LEGAL_FORM) | page.typed("date")
    end = (breaks & following).first().lines()
    block = start | page.after(start, lines=4) - end - page.after(end)
    last_clue = (address_clues(page) & block).last().lines()
    return block - page.after(last_clue) - small_print(page)


@votes_for("company", precision=0.92)
def name_with_legal_form(page: Page) -> Words:
    form = legal_form(page)
    line = form.first().lines()
    name = line & (form | page.left_of(form))
    wrapped = len(name - form - page.search(r"(?i)\(.*\)|^.*\)|\bco\b")) < 1
    return (name | page.before(line, lines=1) if wrapped else name) - small_print(page)


@votes_for("company", precision=0.85)
def name_with_trade(page: Page) -> Words:
    if legal_form(page):
        return ~page.words
    lines = (page.one_of(TRADES) & page.top_lines(5)).lines() - address_clues(page)
    return lines.first().lines() - small_print(page)


@votes_for("company", precision=0.7)
def name_above_address(page: Page) -> Words:
    above = page.before(address_block(page).first(), lines=3) - small_print(page)
    named = above - page.search(CONTACT).lines() - page.typed("date").lines()
    return (named & page.search(r"[A-Za-z]{3}")).last().lines() - small_print(page)


@votes_for("address", precision=0.93)
def lines_from_street_to_state(page: Page) -> Words:
    return address_block(page)


@votes_for("address", precision=0.8)
def line_with_street_or_postcode(page: Page) -> Words:
    return address_clues(page) - small_print(page)


@votes_for("date", precision=0.95)
def first_date(page: Page) -> Words:
    return page.typed("date").first()


@votes_for("date", precision=0.95)
def date_with_caption_or_time(page: Page) -> Words:
    return page.typed("date") & (page.phrase("date") | page.search(r"\d:\d\d")).lines()


@votes_for("total", precision=0.95)
def final_total(page: Page) -> Words:
    return totals(page) & page.right_of(page.phrase(*FINAL_TOTAL))


@votes_for("total", precision=0.9)
def last_total_before_payment(page: Page) -> Words:
    paid = (payments(page) & page.after(totals(page).first())).first()
    return (totals(page) - page.after(paid)).last()


@votes_for("total", precision=0.95)
def total_rounded_to_five_sen(page: Page) -> Words:
    """The bill is rounded by law, and the rounded sum often has no caption of its own."""
    sums = [float(text) for text in any_total(page).texts if re.fullmatch(r"\d+\.\d\d", text)]
    rounded = {f"{round(20 * each) / 20:.2f}" for each in sums} - {f"{each:.2f}" for each in sums}
    printed = page.matching("|".join(rf"\D*{re.escape(each)}" for each in rounded) or "$^")
    return printed & page.after(any_total(page))


@votes_for("total", precision=0.75)
def any_total(page: Page) -> Words:
    return totals(page)


@votes_for(NO_FIELD, precision=0.99)
def registration_and_contacts(page: Page) -> Words:
    return small_print(page) - page.typed("date") - prices(page)


@votes_for(NO_FIELD, precision=0.95)
def payment_and_other_sums(page: Page) -> Words:
    return (
        (payments(page) | page.search(OTHER_TOTALS) - header(page)).lines()
        - page.typed("date")
        - totals(page)
    )
