from eigen_ray.extraction.options import Option
from eigen_ray.extraction.rows import gather_rows
from eigen_ray.schema import Field
from eigen_ray.values import Place
from tests.support.pages import typed


def test_text_tagged_as_one_across_two_rows_is_parted_between_them():
    document = typed("tea      4.00\nbun      5.00")
    cells = {
        "name": [Option(document.free_text(Place(0, (0, 2)), "text"), 0.9)],
        "amount": [Option(mention, 0.9) for mention in document.mentions_on(0, "amount")],
    }
    rows = gather_rows(
        document, cells, {"name": Field(type="text"), "amount": Field(type="amount")}
    )
    assert [row.cells["name"].mention.text for row in rows] == ["tea", "bun"]
