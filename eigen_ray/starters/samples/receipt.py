"""Till receipts, with tempting wrong answers: cash, savings and a date for returns."""

from collections.abc import Callable
from datetime import timedelta
from decimal import Decimal

from eigen_ray.starters.samples.drawing import Draw, Sample
from eigen_ray.starters.samples.sheet import MARGIN, Sheet

LAYOUTS = {
    "heading": ["left", "centre"],
    "greeting": [False, False, True],
    "date": ["top", "bottom"],
    "items": ["plain", "counted", "two lines"],
    "capitals": [False, True],
}
_TRADES = "Grocers|Hardware|Books|Bakery|Coffee House|Pharmacy|Stationers"
_ITEMS = ["Bread", "Milk 2L", "Notebook A5", "Batteries", "Green tea", "Soap", "Tape", "Apples"]
_DATES = "%d/%m/%Y|%d/%m/%y|%d-%m-%Y|%d %b %Y|%Y-%m-%d|%b %d, %Y|%d.%m.%Y"
_TOTALS = "Total|Total|Grand total|Amount due|Total to pay|Balance|Sum payable"


def sample(draw: Draw) -> Sample:
    layout, sheet = draw.layout, draw.sheet(width=draw.uniform(290, 330))
    case = str.upper if layout["capitals"] else str
    company = case(draw.business(_TRADES) + draw.one_of("|| Ltd| Limited| LLC| Inc"))
    address = list(map(case, draw.address()))
    day, style = draw.day(), draw.one_of(_DATES)
    stamp = draw.one_of("Date: {}|{} {}|Date {}  Time {}|Sold on {}")
    stamp = stamp.format(day.strftime(style), f"{draw.randint(8, 21):02}:{draw.randrange(60):02}")

    def row(left: str, right: str = "", bold: bool = False) -> None:
        sheet.put(case(right), sheet.right, "right", bold=bold)
        sheet.line(case(left), bold=bold)

    _heading(sheet, company, address, case, draw)
    if layout["date"] == "top":
        row(stamp, f"Till {draw.randint(1, 9)}")
    row(f"{draw.one_of('Receipt no|Order|Ref')} {draw.randint(1000, 999999)}")
    sheet.skip()
    items = {}
    for name in draw.sample(_ITEMS, draw.randint(1, 4)):
        count, price = draw.choice([1, 1, 2, 3]), draw.money(0.6, 15)
        items[case(name)] = count * price
        if layout["items"] == "two lines":
            row(name)
        lefts = {"plain": name, "counted": f"{count} x {name}", "two lines": f"{count} @ {price}"}
        row(lefts[layout["items"]], str(count * price))
    sums = _sums(sum(items.values(), Decimal()), row, draw)
    sheet.skip()
    if layout["date"] == "bottom":
        row(stamp, f"Till {draw.randint(1, 9)}")
    returns = f"Returns accepted until {(day + timedelta(30)).strftime(style)}"
    farewell = draw.one_of("Thank you|Please come again|Keep this for your records")
    for text in (*draw.sometimes(returns, 0.4), farewell):
        sheet.line(case(text), "centre")
    sheet.height = sheet.y + MARGIN

    fields = {"company": company, "date": day, "address": " ".join(address), **sums}
    rows = [{"description": name, "amount": amount} for name, amount in items.items()]
    return Sample(draw.id, sheet, fields, {"items": rows})


def _heading(
    sheet: Sheet, company: str, address: list[str], case: Callable[[str], str], draw: Draw
) -> None:
    align = draw.layout["heading"]
    if draw.layout["greeting"]:
        sheet.line(case(draw.one_of("Welcome|Sales receipt|Customer copy|Open every day")), align)
    sheet.line(company, align, scale=draw.uniform(1, 1.25), bold=True)
    numbers = f"Tel: 555 01{draw.randint(10, 99)}", f"VAT no {draw.randint(10**8, 10**9)}"
    contacts = draw.sample([*numbers, "www.example.com"], draw.randint(0, 2))
    for text in (*draw.sometimes("Quality and value since 1987", 0.2), *address, *contacts):
        sheet.line(case(text), align)
    sheet.skip()


def _sums(subtotal: Decimal, row: Callable[..., None], draw: Draw) -> dict[str, Decimal]:
    symbol, colon, rate = draw.one_of("||$|EUR "), draw.one_of("|:"), draw.choice([5, 8, 20])
    tax = round(subtotal * rate / 100, 2)
    total = subtotal + tax
    cash = (total // 10 + 1) * 10
    lines = [
        (draw.one_of("Subtotal|Sub total|Total excl. tax"), subtotal),
        (f"{draw.one_of('Tax|VAT')} {rate}%", tax),
        (draw.one_of(_TOTALS), total),
        *draw.choice([[("Cash", cash), ("Change", cash - total)], [("Card", total)]]),
        *draw.sometimes(("Total savings", draw.money(0.1, 5)), 0.25),
    ]
    for number, (caption, amount) in enumerate(lines):
        row(caption + colon, f"{symbol}{amount:.2f}", bold=number == 2)
    return {"subtotal": subtotal, "tax": tax, "total": total}
