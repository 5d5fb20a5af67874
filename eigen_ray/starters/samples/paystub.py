"""Pay statements, where most amounts stand beside their total for the year."""

from collections.abc import Sequence
from datetime import timedelta
from decimal import Decimal
from typing import Any

from eigen_ray.starters.samples.drawing import Draw, Sample
from eigen_ray.starters.samples.sheet import Column, Sheet

LAYOUTS = {
    "employer": ["left", "centre", "right"],
    "details": ["inline", "tabbed", "stacked", "banner"],
    "details side": ["left", "right"],
    "period": ["range", "apart"],
    "summary": ["spread", "tabbed", "banner"],
    "summary first": [False, True],
    "year to date": [False, True],
}
_EARNINGS = {"Overtime": "1.5", "Holiday": "1", "Sick leave": "1", "Night shift": "1.25"}
_DEDUCTIONS = {
    "Federal income tax": 12,
    "Social security": 6,
    "Medicare": 2,
    "State tax": 4,
    "Pension plan": 5,
    "Health insurance": 3,
}
_YEAR = "YTD|Year to date"


def sample(draw: Draw) -> Sample:
    layout, sheet, colon = draw.layout, draw.sheet(), draw.one_of("|:")
    employer, employee = draw.business("Logistics Inc|Foods LLC|Clinic|Motors Ltd"), draw.person()
    number, start = f"{draw.one_of('|E|EMP-')}{draw.randint(1000, 99999)}", draw.day()
    end = start + timedelta(draw.choice([6, 13, 29]))
    paid, style = end + timedelta(draw.randint(1, 6)), draw.one_of("%Y-%m-%d|%b %d, %Y|%d %b %Y")

    whole = draw.one_of("Pay period|Period|For the period"), f"{start:{style}} - {end:{style}}"
    apart = [
        (draw.one_of("Period start|Period beginning|From"), f"{start:{style}}"),
        (draw.one_of("Period end|Period ending|To"), f"{end:{style}}"),
    ]
    groups = [
        [(draw.one_of("Employee|Employee name|Name|Paid to"), employee)],
        [(draw.one_of("Employee ID|Employee no.|Staff number|Badge"), number)],
        [whole] if layout["period"] == "range" else apart,
        [(draw.one_of("Pay date|Check date|Paid on|Advice date"), f"{paid:{style}}")],
        draw.sometimes(("Hire date", f"{start - timedelta(draw.randint(90, 3000)):{style}}")),
        draw.sometimes((draw.one_of("Check no.|Cost centre"), str(draw.randint(1000, 99999)))),
        draw.sometimes((draw.one_of("Manager|Approved by"), draw.person()), 0.3),
    ]
    details = [pair for group in draw.sample(groups, len(groups)) for pair in group]

    rate, periods = draw.money(14, 60), draw.randint(2, 20)
    kinds = {draw.one_of("Regular|Base pay|Hourly"): "1"}
    kinds |= dict(draw.sample(list(_EARNINGS.items()), draw.randint(0, 3)))
    earnings = [
        (name, hours, own, round(hours * own, 2))
        for name, factor in kinds.items()
        for hours in [Decimal(draw.randint(4, 40 if name in _EARNINGS else 320)) / 2]
        for own in [round(rate * Decimal(factor), 2)]
    ]
    gross = sum((amount for *_, amount in earnings), Decimal())
    taken = draw.sample(list(_DEDUCTIONS.items()), draw.randint(2, 5))
    deductions = [(name, round(gross * share / 100, 2)) for name, share in taken]
    withheld = sum((amount for _, amount in deductions), Decimal())
    symbol = draw.one_of("|$")
    summary = [
        (draw.one_of("Gross pay|Total earnings|Gross wages|Gross"), gross),
        (draw.one_of("Total deductions|Total withheld|Less deductions"), withheld),
        (draw.one_of("Net pay|Take-home pay|Net amount|Deposited"), gross - withheld),
        *draw.sometimes((f"{draw.one_of(_YEAR)} gross", gross * periods)),
        *draw.sometimes((f"{draw.one_of(_YEAR)} net pay", (gross - withheld) * periods)),
    ]

    sheet.line(employer, layout["employer"], scale=draw.uniform(1, 1.4), bold=True)
    for text in draw.address():
        sheet.line(text, layout["employer"])
    sheet.skip()
    sheet.line(draw.one_of("Earnings statement|PAY STUB|Payslip|Pay advice"), scale=1.4, bold=True)
    sheet.pairs([(c + colon, v) for c, v in details], layout["details"], layout["details side"])
    for part in ["tables", "summary"][:: -1 if layout["summary first"] else 1]:
        sheet.skip()
        if part == "summary":
            pairs = [(caption + colon, f"{symbol}{amount:,}") for caption, amount in summary]
            sheet.pairs(pairs, layout["summary"], "right")
            continue
        _table(sheet, ["Earnings|Pay type", "Hours|Units", "Rate"], earnings, periods, draw)
        sheet.skip()
        _table(sheet, ["Deductions|Withholdings"], deductions, periods, draw)

    fields: dict[str, object] = {"employer": employer, "employee": employee, "employee_id": number}
    fields |= {"period_start": start, "period_end": end, "pay_date": paid, "gross_pay": gross}
    fields |= {"total_deductions": withheld, "net_pay": gross - withheld}
    columns = ("description", "hours", "rate", "amount")
    tables = {
        "earnings": [dict(zip(columns, row, strict=True)) for row in earnings],
        "deductions": [dict(zip(columns[::3], row, strict=True)) for row in deductions],
    }
    return Sample(draw.id, sheet, fields, tables)


def _table(
    sheet: Sheet, headings: list[str], rows: Sequence[Any], periods: int, draw: Draw
) -> None:
    yearly = draw.layout["year to date"]
    first, *others = map(draw.one_of, [*headings, "Amount|Current|This period", *[_YEAR] * yearly])
    cells = [
        [name, *(f"{number:,.2f}" for number in (*numbers, *[numbers[-1] * periods] * yearly))]
        for name, *numbers in rows
    ]
    sheet.table([Column(first, 2, "left"), *(Column(text, 1) for text in others)], cells, False)
