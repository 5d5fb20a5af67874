import pytest

from tests.support.pages import typed

PAGE = typed("""
    Bill to: Amber Gate Ltd (20447)      Invoice No:00123
             12 High Street              Date 2024-03-20
             Northwick                   Order AB 77 10
    Advertiser Birch Hill Trust - West   9.00
""")


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("text", "Amber Gate Ltd"),
        ("text", "Birch Hill Trust"),
        ("text", "00123"),
        ("text", "9.00"),
        ("text", "Northwick Order AB 77 10"),
        ("address", "12 High Street Northwick"),
        ("address", "Amber Gate Ltd (20447) 12 High Street Northwick"),
        ("identifier", "00123"),
        ("identifier", "AB 77 10"),
    ],
)
def test_parts_of_cells_lines_and_blocks_are_candidates(kind, value):
    assert value in {mention.readings[0].value for mention in PAGE.candidates(kind)}


def test_no_place_is_offered_twice_and_prices_are_not_identifiers():
    places = [mention.place for mention in PAGE.candidates("text")]
    assert len(set(places)) == len(places)
    assert "9.00" not in {mention.text for mention in PAGE.candidates("identifier")}


def test_a_page_of_punctuation_has_candidates_in_proportion_to_its_words():
    page = typed("\n".join(["a: - (b " * 100] * 10))
    assert len(page.candidates("text")) < 3000
