from eigen_ray.extraction.options import Option
from eigen_ray.extraction.rows import gather_rows
from eigen_ray.schema import Field
from eigen_ray.values import Place
from tests.support.pages import typed

COLUMNS = {"name": Field(type="text"), "amount": Field(type="amount")}


def names_of_rows(text, names):
    """`names` has the confidence of each piece of text, by its words."""
    document = typed(text)
    cells = {
        "name": [Option(document.free_text(Place(0, w), "text"), c) for w, c in names.items()],
        "amount": [Option(mention, 0.9) for mention in document.mentions_on(0, "amount")],
    }
    return [row.cells["name"].mention.text for row in gather_rows(document, cells, COLUMNS)]


def test_text_tagged_as_one_across_two_rows_is_parted_between_them():
    assert names_of_rows("tea      4.00\nbun      5.00", {(0, 2): 0.9}) == ["tea", "bun"]


def test_doubtful_text_serves_only_a_row_that_has_none():
    names = {(0,): 0.4, (1,): 0.9, (3,): 0.4}
    assert names_of_rows("Cafe\ntea      4.00\nbun      5.00", names) == ["tea", "bun"]
