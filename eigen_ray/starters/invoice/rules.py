"""Rules for invoices in English, French, German and Dutch. Add what you know about yours."""

from datetime import date
from decimal import Decimal
from typing import Any

from eigen_ray.rules import Kind, Page, Words, check, votes_for

TITLE = r"(?i)(invoice|facture|rechnung|factuur|credit note|avoir|gutschrift|nota)\b"
NUMBER_SIGNS = ["no", "nr", "n°", "#", "number", "numéro", "nummer"]
NUMBER = [
    *("invoice no", "invoice number", "invoice #", "invoice nr", "invoice id", "inv no", "bill no"),
    *("facture n°", "facture no", "facture #", "n° facture", "n° de facture", "facture numéro"),
    *("numéro de facture", "numéro de la facture", "rechnungsnummer", "rechnungs nr"),
    *("rechnung nr", "belegnummer", "beleg nr", "factuurnummer", "factuur nr"),
]
DATE = ["date", "datum", "dated", "issued", "le", "du", "vom"]
ISSUE_DATE = [
    *("invoice date", "date of issue", "issue date", "date de facture", "date de facturation"),
    *("date facture", "date d'émission", "émise le", "rechnungsdatum", "belegdatum"),
    *("ausgestellt am", "factuurdatum"),
]
DUE_DATE = [
    *("due", "due date", "pay by", "payable by", "échéance", "date limite", "avant le", "fällig"),
    *("fälligkeit", "fälligkeitsdatum", "zahlbar bis", "zahlungsziel", "vervaldatum"),
    *("betalen voor", "uiterlijk"),
]
OTHER_DATES = r"(?i)deliver|ship|order|period|livraison|commande|liefer|leistung|bestell|lever"
NET = [
    *("subtotal", "net amount", "net total", "total net", "total excl", "untaxed amount"),
    *("total ht", "montant ht", "base ht", "sous total", "total hors taxes", "nettobetrag"),
    *("zwischensumme", "summe netto", "nettosumme", "subtotaal", "totaal excl"),
]
TAX = ["vat", "tax", "taxes", "gst", "tva", "mwst", "ust", "umsatzsteuer", "steuerbetrag", "btw"]
TAX_AMOUNT = ["vat amount", "tax amount", "total tax", "total vat", "montant tva", "total tva"]
GROSS = [
    *("grand total", "invoice total", "total amount", "total incl", "total payable", "total ttc"),
    *("montant ttc", "gesamtbetrag", "rechnungsbetrag", "bruttobetrag", "bruttosumme"),
    *("endbetrag", "endsumme", "totaal incl", "totaalbedrag", "factuurbedrag"),
]
TO_PAY = ["amount due", "total due", "balance due", "à payer", "zahlbetrag", "te betalen"]
TOTAL = ["total", "summe", "gesamt", "gesamtsumme", "totaal"]
DESCRIPTION = [
    *("description", "item", "product", "service", "désignation", "libellé", "produit"),
    *("bezeichnung", "beschreibung", "leistung", "artikel", "omschrijving"),
]
QUANTITY = ["qty", "quantity", "hours", "qté", "quantité", "menge", "anzahl", "aantal"]
PRICE = ["price", "unit cost", "rate", "prix", "p.u.", "preis", "einzelpreis", "prijs", "stukprijs"]
AMOUNT = ["amount", "montant", "betrag", "gesamtpreis", "bedrag", "sous total", "subtotal", *TOTAL]


def value_of(page: Page, captions: Words, kind: Kind) -> Words:
    """What follows a caption or, where nothing does, what stands under it."""
    following = page.value_after(captions, kind)
    return following | page.value_under(captions - following.lines(), kind)


def sums_beside(page: Page, captions: Words) -> Words:
    """A caption in a line of prose has no value under it."""
    captions -= headings(page)
    following = page.value_after(captions, "amount")
    prose = page.search(r"(?:\b[a-zà-ÿ]{2,},? ){4}").lines() - following.lines()
    return value_of(page, captions - prose, "amount") & prices(page)


def headings(page: Page) -> Words:
    """The line that names the columns of the items."""
    described = page.phrase(*DESCRIPTION).lines() - page.search(r"\d[.,]\d").lines()
    return (described & page.phrase(*QUANTITY, *PRICE).lines()).first().lines()


def column(page: Page, heading: Words) -> Words:
    """From the headings down to the first of the sums."""
    below = page.after(headings(page))
    end = (page.phrase(*NET, *GROSS, *TO_PAY, *TOTAL) & below).first().lines()
    whole = heading | heading.cells() & page.right_of(heading) - neighbours(page, heading)
    return page.column_under(whole) - end - page.after(end)


def neighbours(page: Page, heading: Words) -> Words:
    """Other headings, which may crowd into the same cell."""
    return (page.phrase(*DESCRIPTION, *QUANTITY, *PRICE) | page.one_of(TAX)) - heading


def codes(page: Page) -> Words:
    """A bare 20240305 may be a date or a number; 05.03.2024 is only a date."""
    return page.words - (page.typed("date") - page.matching(r"\d+")) - page.matching(r"\(\d+\)")


def prices(page: Page) -> Words:
    return page.typed("amount") & page.search(r"\d[.,]\d|[€$£]").cells()


def net_captions(page: Page) -> Words:
    return page.phrase(*NET, similarity=0.9) - page.search(r"(?i)\bT\.?T\.?C|incl").cells()


@votes_for("invoice_number", precision=0.95)
def number_by_caption(page: Page) -> Words:
    return (value_of(page, page.one_of(NUMBER), "identifier") & codes(page)).first()


@votes_for("invoice_number", precision=0.75)
def number_after_title(page: Page) -> Words:
    titles = page.search(TITLE) - page.phrase(*ISSUE_DATE, *GROSS, *DUE_DATE).cells()
    marked = page.value_after(page.one_of(NUMBER_SIGNS) & page.right_of(titles), "identifier")
    next_word = page.value_after(titles).first() & page.value_after(titles, "identifier")
    return ((marked or next_word) & codes(page)).first()


@votes_for("invoice_number", precision=0.45)
def number_by_bare_sign(page: Page) -> Words:
    """A cell that opens with "No." and says no more of what is numbered."""
    signs = page.one_of(NUMBER_SIGNS)
    bare = signs - (page.search(r"[^\W\d]{3}") - signs - page.typed("identifier")).cells()
    return (
        (value_of(page, bare, "identifier") & codes(page)).first() if page.is_first else ~page.words
    )


@votes_for("invoice_date", precision=0.95)
def date_of_issue(page: Page) -> Words:
    return value_of(page, page.phrase(*ISSUE_DATE), "date").first() - date_due(page)


@votes_for("invoice_date", precision=0.8)
def date_by_plain_caption(page: Page) -> Words:
    others = value_of(page, page.search(OTHER_DATES), "date") | date_due(page)
    return (value_of(page, page.one_of(DATE), "date") - others).first()


@votes_for("invoice_date", precision=0.5)
def first_date(page: Page) -> Words:
    return (page.typed("date") - date_due(page)).first() if page.is_first else ~page.words


@votes_for("due_date", precision=0.95)
def date_due(page: Page) -> Words:
    return value_of(page, page.phrase(*DUE_DATE, similarity=0.8), "date")


@votes_for("subtotal", precision=0.9)
def net_sum(page: Page) -> Words:
    return sums_beside(page, net_captions(page))


@votes_for("tax", precision=0.8)
def tax_sum(page: Page) -> Words:
    others = (net_captions(page) | page.phrase(*GROSS)).cells()
    captions = page.one_of(TAX) - others - column(page, headings(page))
    return sums_beside(page, captions) - net_sum(page)


@votes_for("tax", precision=0.9)
def tax_sum_by_full_caption(page: Page) -> Words:
    return sums_beside(page, page.phrase(*TAX_AMOUNT, similarity=0.92))


@votes_for("total", precision=0.95)
def gross_sum(page: Page) -> Words:
    captions = page.phrase(*GROSS, similarity=0.92) - net_captions(page).cells()
    return page.largest(sums_beside(page, captions))


@votes_for("total", precision=0.85)
def sum_to_pay(page: Page) -> Words:
    return sums_beside(page, page.phrase(*TO_PAY)) - page.search(r"(?<![\d.,])0[.,]00").cells()


@votes_for("total", precision=0.7)
def largest_plain_total(page: Page) -> Words:
    """A line of totals may sum up several columns, of which the gross is the greatest."""
    others = (net_captions(page) | page.phrase(*TAX_AMOUNT, similarity=0.92)).cells()
    captions = page.one_of(TOTAL) - others - headings(page)
    return page.largest(sums_beside(page, captions) | page.right_of(captions) & prices(page))


@votes_for("total", precision=0.6)
def largest_price(page: Page) -> Words:
    small_print = page.search(r"(?i)capital|kapital|iban|siret").lines()
    return page.largest(prices(page) & page.search(r"\d[.,]\d\d(?![\d.,])").cells() - small_print)


@votes_for("total", precision=0.15)
def any_sum_below_the_items(page: Page) -> Words:
    """Too weak to give a value, but it gives the checks something to choose from."""
    return sums_beside(page, page.one_of([*TOTAL, *TO_PAY]) | page.phrase(*GROSS))


@votes_for("items.description", precision=0.9)
def under_description(page: Page) -> Words:
    return column(page, (page.phrase(*DESCRIPTION) & headings(page)).last())


@votes_for("items.quantity", precision=0.9)
def under_quantity(page: Page) -> Words:
    heading = (page.phrase(*QUANTITY, similarity=0.8) & headings(page)).first()
    return column(page, heading) & page.typed("number")


@votes_for("items.unit_price", precision=0.9)
def under_price(page: Page) -> Words:
    return column(page, (page.phrase(*PRICE) & headings(page)).first()) & page.typed("amount")


@votes_for("items.amount", precision=0.9)
def under_amount(page: Page) -> Words:
    return column(page, (page.phrase(*AMOUNT) & headings(page)).first()) & page.typed("amount")


@check
def due_after_issue(invoice_date: date, due_date: date) -> bool:
    return invoice_date <= due_date


@check
def sums_add_up(subtotal: Decimal, tax: Decimal, total: Decimal) -> bool:
    return abs(subtotal + tax - total) <= Decimal("0.02")


@check
def items_add_up(items: list[dict[str, Any]], subtotal: Decimal) -> bool:
    return not items or abs(sum(row["amount"] or 0 for row in items) - subtotal) <= Decimal("0.05")


@check(rows_of="items")
def quantity_times_price(quantity: Decimal, unit_price: Decimal, amount: Decimal) -> bool:
    return abs(quantity * unit_price - amount) <= (abs(quantity) + 1) / 200
