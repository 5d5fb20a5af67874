"""Invoices in English, French, German and Dutch."""

from collections.abc import Callable
from datetime import date, timedelta
from decimal import Decimal

from babel.dates import format_date
from babel.numbers import format_decimal

from eigen_ray.starters.samples.drawing import Draw, Sample
from eigen_ray.starters.samples.sheet import Column, Sheet

LAYOUTS = {
    "seller": ["left", "right", "centre"],
    "details": ["inline", "tabbed", "stacked", "banner"],
    "details side": ["left", "right"],
    "customer first": [False, True],
    "columns": ["DQPA", "QDPA", "CDQPA", "DQPRA", "DPQA"],
    "sums": ["spread", "tabbed", "banner"],
}
_LOCALES = ["en_GB", "fr_FR", "de_DE", "nl_NL"]
_WORDS = {
    "title": ["Invoice|TAX INVOICE", "Facture|FACTURE", "Rechnung|RECHNUNG", "Factuur|FACTUUR"],
    "number": [
        "Invoice no.|Invoice number|Invoice #|Our reference",
        "Facture n°|N° de facture|Numéro",
        "Rechnungsnummer|Rechnung Nr.|Beleg-Nr.",
        "Factuurnummer|Factuurnr.|Kenmerk",
    ],
    "date": [
        "Date|Invoice date|Issued",
        "Date|Date de facture|Émise le",
        "Datum|Rechnungsdatum|Ausgestellt am",
        "Datum|Factuurdatum",
    ],
    "due": [
        "Due date|Pay by|Payment due",
        "Échéance|Date d'échéance|À régler avant le",
        "Fällig am|Zahlbar bis|Zahlungsziel",
        "Vervaldatum|Betalen voor",
    ],
    "delivery": ["Delivery date|Shipped", "Date de livraison", "Lieferdatum", "Leverdatum"],
    "order": ["Order no.|Customer no.", "Commande|Code client", "Kundennummer", "Klantnummer"],
    "customer": ["Bill to|Customer", "Client|Facturé à", "Kunde|An", "Klant|Aan"],
    "C": ["Code|SKU", "Réf.", "Art.-Nr.", "Code"],
    "D": ["Description|Item", "Désignation|Libellé", "Bezeichnung|Leistung", "Omschrijving"],
    "Q": ["Qty|Quantity", "Qté|Quantité", "Menge|Anzahl", "Aantal"],
    "P": ["Unit price|Price|Rate", "Prix unitaire|P.U. HT", "Einzelpreis|Preis", "Prijs|Stukprijs"],
    "R": ["VAT", "TVA", "MwSt.", "Btw"],
    "A": ["Amount|Line total", "Montant|Total HT", "Betrag|Gesamt", "Bedrag|Totaal"],
    "subtotal": [
        "Subtotal|Net amount|Total excl. VAT|Goods",
        "Total HT|Sous-total|Montant HT",
        "Nettobetrag|Zwischensumme|Summe netto",
        "Subtotaal|Totaal excl. btw",
    ],
    "tax": ["VAT|Sales tax", "TVA|Montant TVA", "MwSt.|Umsatzsteuer", "Btw|Btw-bedrag"],
    "total": [
        "Total|Amount due|Total payable|Please pay",
        "Total TTC|Net à payer",
        "Gesamtbetrag|Rechnungsbetrag|Endsumme",
        "Totaal|Te betalen|Totaal incl. btw",
    ],
    "goods": [
        "Oak desk|Consulting|Printer paper A4|Delivery|Annual support for the booking system, "
        "with two visits and cover at weekends|Office chair|Cable 5 m|Design work",
        "Bureau en chêne|Conseil|Papier A4|Livraison|Maintenance annuelle du système de "
        "réservation, avec deux visites sur place|Chaise de bureau|Câble 5 m|Étude",
        "Schreibtisch Eiche|Beratung|Papier A4|Lieferung|Jährliche Wartung des Buchungssystems "
        "mit zwei Besuchen vor Ort|Bürostuhl|Kabel 5 m|Entwurf",
        "Eiken bureau|Advies|Papier A4|Bezorging|Jaarlijks onderhoud van het boekingssysteem met "
        "twee bezoeken op locatie|Bureaustoel|Kabel 5 m|Ontwerp",
    ],
}
_SHARES = {"C": 1.3, "D": 3.6, "Q": 1.1, "P": 1.7, "R": 0.9, "A": 1.7}


def sample(draw: Draw) -> Sample:
    layout, sheet, language = draw.layout, draw.sheet(), draw.choice([0, 0, 0, 1, 2, 3])
    locale, colon = _LOCALES[language], draw.one_of("|:")
    date_style, symbol = (
        draw.one_of("dd/MM/y|dd.MM.y|y-MM-dd|d MMMM y"),
        draw.one_of("{}|€ {}|{} EUR"),
    )

    def word(name: str) -> str:
        return draw.one_of(_WORDS[name][language])

    def money(amount: Decimal) -> str:
        return " ".join(format_decimal(amount, "#,##0.00", locale).split())

    def dated(name: str, day: date) -> tuple[str, str]:
        return word(name) + colon, format_date(day, date_style, locale)

    issued = draw.day()
    due = draw.choice([None, *(issued + timedelta(days) for days in (14, 30, 60))])
    number = draw.one_of("INV-{}|{1}/{0}|F{}|{}").format(draw.randint(1000, 99999), issued.year)
    details = [
        (word("number") + colon, number),
        dated("date", issued),
        *([dated("due", due)] if due else []),
        *draw.sometimes(dated("delivery", issued - timedelta(draw.randint(1, 9)))),
    ]
    order = word("order") + colon, f"{draw.one_of('|K|PO-')}{draw.randint(1000, 99999)}"
    details.insert(draw.randint(0, len(details)), order)

    sheet.line(draw.business("Supplies|Trading|Studio|Systems"), layout["seller"], bold=True)
    for text in draw.address():
        sheet.line(text, layout["seller"])
    sheet.skip()
    sheet.line(word("title"), scale=draw.uniform(1.3, 2), bold=True)
    for part in ["details", "customer"][:: -1 if layout["customer first"] else 1]:
        if part == "details":
            sheet.pairs(details, layout["details"], layout["details side"])
        else:
            for text in (word("customer") + colon, draw.person(), *draw.address()):
                sheet.line(text)
        sheet.skip()

    rate = draw.choice([7, 19, 20, 21])
    items = _items(sheet, word, money, rate, draw)
    subtotal = sum((Decimal(str(item["amount"])) for item in items), Decimal())
    tax = round(subtotal * rate / 100, 2)
    sums = {"subtotal": subtotal, "tax": tax, "total": subtotal + tax}
    captions = word("subtotal"), word("tax") + draw.one_of(f"| {rate}%"), word("total")
    amounts = (symbol.format(money(amount)) for amount in sums.values())
    sheet.skip()
    sheet.pairs(
        [(c + colon, a) for c, a in zip(captions, amounts, strict=True)], layout["sums"], "right"
    )
    sheet.skip(2)
    sheet.line(f"IBAN XX00 {draw.randint(1000, 9999)} 0000 {draw.randint(1000, 9999)}", scale=0.85)

    fields = {"invoice_number": number, "invoice_date": issued, "due_date": due, **sums}
    return Sample(draw.id, sheet, fields, {"items": items})


def _items(
    sheet: Sheet, word: Callable[[str], str], money: Callable[[Decimal], str], rate: int, draw: Draw
) -> list[dict[str, object]]:
    items: list[dict[str, object]] = []
    rows, letters = [], draw.layout["columns"]
    for _ in range(draw.randint(35, 45) if draw.random() < 0.05 else draw.randint(1, 7)):
        name, count, price = word("goods"), draw.randint(1, 12), draw.money(2, 900)
        items.append(
            {"description": name, "quantity": count, "unit_price": price, "amount": count * price}
        )
        cells = {"C": f"A{draw.randint(100, 999)}", "D": name, "Q": str(count), "R": f"{rate}%"}
        cells |= {"P": money(price), "A": money(count * price)}
        rows.append([cells[letter] for letter in letters])
    columns = [Column(word(c), _SHARES[c], "left" if c in "CD" else "right") for c in letters]
    sheet.table(columns, rows, ruled=draw.random() < 0.4)
    return items
