"""Made-up receipts that vary in layout, wording and print, and hold tempting wrong answers."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from random import Random

from eigen_ray.starters.printing import Line, Sample, print_lines

_NAMES = ["Amber", "Birch", "Copper", "Delta", "Ember", "Falcon", "Granite", "Harbour", "Maple"]
_PLACES = ["Gate", "Hill", "Bridge", "Park", "Field", "Corner", "Valley", "Point"]
_TRADES = ["Grocers", "Hardware", "Books", "Bakery", "Coffee House", "Pharmacy", "Stationers"]
_CASES: list[Callable[[str], str]] = [str, str.upper]
_FORMS = ["", "", " Ltd", " Limited", " LLC", " Inc"]
_STREETS = ["Street", "Road", "Avenue", "Lane", "Drive", "Parade", "Crescent"]
_TOWNS = ["Northwick", "Eastmere", "Southby", "Westford", "Ashcombe", "Oakmouth", "Riverton"]
_ITEMS = ["Bread", "Milk 2L", "Notebook A5", "Batteries", "Green tea", "Soap", "Tape", "Apples"]
_DATES = ["%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y", "%d %b %Y", "%Y-%m-%d", "%b %d, %Y", "%d.%m.%Y"]
_TOTALS = ["Total", "Total", "Grand total", "Amount due", "Total to pay", "Balance", "Sum payable"]


def sample(seed: int) -> Sample:
    rng = Random(seed)
    case = rng.choice(_CASES)
    company = (
        f"{rng.choice(_NAMES)} {rng.choice(_PLACES)} {rng.choice(_TRADES)}{rng.choice(_FORMS)}"
    )
    address = _address(rng)
    day, style = date(2022, 1, 1) + timedelta(rng.randrange(1400)), rng.choice(_DATES)
    sums, total = _sums(rng)

    stamp = rng.choice(["Date: {}", "{} {}", "Date {}  Time {}", "Sold on {}"])
    time = f"{rng.randint(8, 21):02}:{rng.randrange(60):02}"
    when = Line(stamp.format(day.strftime(style), time), right=f"Till {rng.randint(1, 9)}")
    returns = Line(centre=f"Returns accepted until {(day + timedelta(30)).strftime(style)}")
    dated_early = rng.random() < 0.7
    lines = [
        *_heading(company, address, rng),
        Line(),
        *[when] * dated_early,
        Line(f"{rng.choice(['Receipt no', 'Order', 'Ref'])} {rng.randint(1000, 999999)}"),
        Line(),
        *sums,
        Line(),
        *[when] * (not dated_early),
        *[returns] * (rng.random() < 0.4),
        Line(centre=rng.choice(["Thank you", "Please come again", "Keep this for your records"])),
    ]
    lines = [
        replace(n, left=case(n.left), centre=case(n.centre), right=case(n.right)) for n in lines
    ]
    fields = {
        "company": case(company),
        "date": day.isoformat(),
        "address": case(" ".join(address)),
        "total": str(total),
    }
    return Sample(print_lines(lines, rng), fields)


def _address(rng: Random) -> list[str]:
    street = f"{rng.randint(1, 240)} {rng.choice(_NAMES)} {rng.choice(_STREETS)}"
    town, code = rng.choice(_TOWNS), rng.randint(10000, 99999)
    towns = [f"{code} {town}", f"{town}, TX {code}", f"{town} BS{rng.randint(1, 9)} 4AD"]
    district = [f"{rng.choice(_PLACES)} Retail Estate"] * (rng.random() < 0.25)
    return [street + rng.choice(["", ","]), *district, rng.choice(towns)]


def _heading(company: str, address: list[str], rng: Random) -> list[Line]:
    place = rng.choice(["left", "centre", "centre"])

    def line(text: str) -> Line:
        return Line(text) if place == "left" else Line(centre=text)

    above = rng.choice(["Welcome", "Sales receipt", "Customer copy", "Open every day"])
    contacts = [
        f"Tel: 555 01{rng.randint(10, 99)}",
        f"VAT no {rng.randint(10**8, 10**9)}",
        "www.example.com",
    ]
    return [
        *[line(above)] * (rng.random() < 0.35),
        replace(line(company), size=rng.uniform(1, 1.35), bold=True),
        *[line("Quality and value since 1987")] * (rng.random() < 0.2),
        *map(line, address),
        *map(line, rng.sample(contacts, rng.randint(0, 2))),
    ]


def _sums(rng: Random) -> tuple[list[Line], Decimal]:
    symbol, colon = rng.choice(["", "", "$", "EUR "]), rng.choice(["", ":"])

    def line(caption: str, amount: Decimal) -> Line:
        return Line(caption + colon, right=f"{symbol}{amount:.2f}")

    items = [(name, Decimal(rng.randint(60, 2900)) / 100) for name in rng.sample(_ITEMS, 4)]
    items = items[: rng.randint(1, 4)]
    subtotal = sum((price for _, price in items), Decimal())
    rate = rng.choice([5, 8, 20])
    tax = round(subtotal * rate / 100, 2)
    total = subtotal + tax
    cash = (total // 10 + 1) * 10
    paid = rng.choice([[line("Cash", cash), line("Change", cash - total)], [line("Card", total)]])
    lines = [
        *(Line(f"1 x {name}", right=f"{price:.2f}") for name, price in items),
        line(rng.choice(["Subtotal", "Sub total", "Total excl. tax"]), subtotal),
        line(f"{rng.choice(['Tax', 'VAT'])} {rate}%", tax),
        replace(line(rng.choice(_TOTALS), total), size=rng.choice([1, 1.2]), bold=True),
        *paid,
        *[line("Total savings", Decimal(rng.randint(10, 500)) / 100)] * (rng.random() < 0.25),
    ]
    return lines, total
