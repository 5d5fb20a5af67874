"""Filled-in forms: sections of questions, a few of them left blank."""

from eigen_ray.starters.samples.drawing import Draw, Sample

LAYOUTS = {
    "title": ["left", "centre"],
    "odd sections": ["inline", "tabbed", "stacked", "banner"],
    "even sections": ["inline", "tabbed", "stacked", "banner"],
    "two columns": [False, True],
    "capitals": [False, True],
}
_TITLES = (
    "Membership application|Change of details|Claim form|Visitor registration|Request for leave"
)


def sample(draw: Draw) -> Sample:
    layout, sheet, colon = draw.layout, draw.sheet(), draw.one_of("|:|:")
    case = str.upper if layout["capitals"] else str
    sheet.line(case(draw.one_of(_TITLES)), layout["title"], scale=1.6, bold=True, field="header")
    sheet.line(draw.one_of("Please write clearly.|Answer every question that applies to you."))
    sections = _sections(draw)
    for number, title in enumerate(draw.sample(list(sections), draw.randint(2, 4))):
        sheet.skip()
        sheet.line(case(draw.one_of(title)), scale=1.2, bold=True, field="header")
        sheet.rule()
        pairs = [
            (
                case(draw.one_of(question)) + colon * ("?" not in question),
                answer * (draw.random() < 0.9),
            )
            for question, answer in draw.sample(sections[title], draw.randint(2, 4))
        ]
        style = layout["even sections" if number % 2 else "odd sections"]
        half = len(pairs) // 2 if layout["two columns"] and style != "banner" else 0
        if half:
            top = sheet.y
            sheet.pairs(pairs[-half:], style, "right", ("question", "answer"))
            sheet.y = top
        sheet.pairs(pairs[: len(pairs) - half], style, "left", ("question", "answer"))
    sheet.skip(2)
    sheet.line(f"Form {draw.randint(10, 99)}-B, page 1 of 1", "right", scale=0.8)
    return Sample(draw.id, sheet)


def _sections(draw: Draw) -> dict[str, list[tuple[str, str]]]:
    street, *_, town = draw.address()
    return {
        "About you|Applicant": [
            ("Name|Full name", draw.person()),
            ("Date of birth|Born", f"{draw.day():%d/%m/19%y}"),
            ("Occupation|Job title", draw.one_of("Nurse|Bus driver|Student|Site manager")),
            ("Have you applied before?", draw.one_of("Yes|No")),
        ],
        "Contact details|Where to reach you": [
            ("Address|Street", street.rstrip(",")),
            ("Town|City and postcode", town),
            ("Phone|Telephone", f"555 01{draw.randint(10, 99)}"),
            ("Email", f"user{draw.randint(1, 999)}@example.com"),
        ],
        "Your request|Details": [
            ("Reason|Purpose", draw.one_of("Moving house|Lost card|Training course|Renewal")),
            ("Amount|Sum claimed", str(draw.money(10, 900))),
            ("Start date|From", f"{draw.day():%d %b %Y}"),
            ("Is it urgent?", draw.one_of("Yes|No")),
        ],
        "For office use|Approval": [
            ("Checked by|Officer", draw.person()),
            ("Reference|Case no.", f"C-{draw.randint(1000, 9999)}"),
            ("Received|Date", f"{draw.day():%d/%m/%Y}"),
            ("Decision|Outcome", draw.one_of("Approved|Refused|Pending")),
        ],
    }
