"""Laboratory reports: captioned details, a table of results, and remarks."""

from datetime import timedelta
from decimal import Decimal

from eigen_ray.starters.samples.drawing import Draw, Sample
from eigen_ray.starters.samples.sheet import Column

LAYOUTS = {
    "heading": ["left", "centre", "right"],
    "details": ["inline", "tabbed", "stacked", "banner"],
    "two columns": [False, True],
    "columns": ["TRUI", "TRIU", "TRFUI", "TIRU"],
    "remarks first": [False, True],
}
_TESTS = [
    ("Haemoglobin", "g/dL", "12.0", "16.0"),
    ("White cell count", "10^9/L", "4.0", "11.0"),
    ("Platelets", "10^9/L", "150", "400"),
    ("Mean corpuscular haemoglobin concentration", "g/dL", "32.0", "36.0"),
    ("Haematocrit", "%", "36.0", "46.0"),
    ("Sodium", "mmol/L", "135", "145"),
    ("Potassium", "mmol/L", "3.5", "5.1"),
    ("Creatinine", "µmol/L", "60", "110"),
    ("Glucose, fasting", "mg/dL", "70", "99"),
    ("Vitamin B12", "pg/mL", "200", "900"),
    ("Alanine aminotransferase", "U/L", "7", "56"),
    ("TSH", "mIU/L", "0.40", "4.00"),
]
_HEADINGS = {
    "T": ("Test|Investigation|Analyte", 2.6),
    "R": ("Result|Value|Observed", 1.1),
    "F": ("Flag", 0.7),
    "U": ("Unit|Units", 1.2),
    "I": ("Reference range|Normal range|Interval", 1.8),
}
_REMARKS = [
    "Results relate only to the sample as it was received.",
    "The sample was slightly haemolysed, so potassium may be raised. Repeat if in doubt.",
    "Please interpret these values together with the clinical findings.",
    "Fasting for eight hours was confirmed when the sample was taken.",
    "This report was released electronically and needs no signature.",
]


def sample(draw: Draw) -> Sample:
    layout, sheet, colon = draw.layout, draw.sheet(), draw.one_of("|:|:")
    day, style = draw.day(), draw.one_of("%d/%m/%Y|%d %b %Y|%Y-%m-%d")
    details = [
        ("Patient|Patient name|Name", draw.person()),
        ("Age", f"{draw.randint(18, 90)} years"),
        ("Sex|Gender", draw.one_of("Female|Male")),
        ("Sample ID|Lab no.|Accession", f"L{draw.randint(10**5, 10**6)}"),
        ("Collected|Sampled on", f"{day:{style}}"),
        ("Reported|Report date", f"{day + timedelta(1):{style}}"),
        ("Referred by|Doctor|Requested by", f"Dr {draw.person()}"),
        ("Specimen|Sample type", draw.one_of("Serum|Whole blood|Plasma")),
    ]
    pairs = [(draw.one_of(c) + colon, value) for c, value in details if draw.random() < 0.85]

    sheet.line(draw.business("Laboratory|Diagnostics"), layout["heading"], scale=1.4, bold=True)
    sheet.line(", ".join(part.rstrip(",") for part in draw.address()), layout["heading"])
    sheet.rule()
    sheet.skip()
    half = len(pairs) // 2 if layout["two columns"] and layout["details"] != "banner" else 0
    if half:
        top = sheet.y
        sheet.pairs(pairs[-half:], layout["details"], "right", ("field", "value"))
        sheet.y = top
    sheet.pairs(pairs[: len(pairs) - half], layout["details"], "left", ("field", "value"))

    results, rows = [], []
    for test, unit, low, high in draw.sample(_TESTS, draw.randint(3, 9)):
        result = Decimal(draw.uniform(0.8 * float(low), 1.2 * float(high))).quantize(Decimal(low))
        flag = "H" if result > Decimal(high) else "L" if result < Decimal(low) else ""
        results.append({"test": test, "result": result, "unit": unit, "range": f"{low} - {high}"})
        cells = {"T": test, "R": str(result), "F": flag, "U": unit, "I": f"{low} - {high}"}
        rows.append([cells[letter] for letter in layout["columns"]])
    columns = [
        Column(draw.one_of(_HEADINGS[c][0]), _HEADINGS[c][1], "left" if c in "TU" else "centre")
        for c in layout["columns"]
    ]
    for part in ["results", "remarks"][:: -1 if layout["remarks first"] else 1]:
        sheet.skip()
        if part == "results":
            sheet.table(columns, rows, ruled=draw.random() < 0.4)
        else:
            sheet.line(" ".join(draw.sample(_REMARKS, draw.randint(1, 3))), field="text")
    return Sample(draw.id, sheet, tables={"results": results})
