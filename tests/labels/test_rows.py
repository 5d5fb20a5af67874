from eigen_ray.labels.alignment import align
from eigen_ray.labels.label import Label
from eigen_ray.schema import Schema
from tests.support.pages import typed

SCHEMA = Schema(name="x", tables={"items": {"name": "text", "price": "amount", "amount": "amount"}})


def placed(document, *rows):
    """The page, line and word in the line of each cell, by column."""
    table = [dict(zip(SCHEMA.tables["items"], row, strict=True)) for row in rows]
    alignment = align(Label("doc", tables={"items": table}), document, SCHEMA)
    found = {column: [] for column in range(1, 4)}
    for target in alignment.targets:
        (place,) = target.places
        lines = document.layouts[place.page].line.tolist()
        line = lines[place.words[0]]
        found[target.field_class].append((place.page, line, place.words[0] - lines.index(line)))
    return list(found.values()), alignment


def test_repeated_values_go_each_to_its_own_row_and_column():
    document = typed("tea   2.00   2.00\ntea   2.00   4.00", "bun   2.00   2.00\nSum          2.00")
    rows = [("tea", "2", "2"), ("tea", "2", "4"), ("bun", "2", "2")]
    (names, prices, amounts), _ = placed(document, *rows)
    assert names == [(0, 0, 0), (0, 1, 0), (1, 0, 0)]
    assert prices == [(0, 0, 1), (0, 1, 1), (1, 0, 1)]
    assert amounts == [(0, 0, 2), (0, 1, 2), (1, 0, 2)]


def test_a_description_that_wraps_beside_its_numbers_is_found_whole():
    document = typed("fine green    2.00   4.00\nleaf tea")
    _, alignment = placed(document, ("fine green leaf tea", "2", "4"))
    assert alignment.targets[0].places[0].words == (0, 1, 4, 5)


def test_a_value_far_from_its_row_is_missing_and_does_not_teach_absence():
    _, alignment = placed(typed("tea   2.00\na\nb\nc\nSum   4.00"), ("tea", "2", "4"))
    assert alignment.missing == [("items.amount", "4")]
    assert alignment.known.tolist() == [True, True, True, False]
