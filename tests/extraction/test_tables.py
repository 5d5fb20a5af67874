import pytest

from eigen_ray.schema import Schema
from tests.support.options import assigned
from tests.support.pages import typed

SCHEMA = Schema(
    name="bill",
    fields={"net": "amount"},
    tables={"items": {"name": "text", "count": "number", "price": "amount", "amount": "amount"}},
)


def rows(pages, names, checks="", review=False, **columns):
    chances = {f"items.{column}": held for column, held in columns.items()}
    chances |= {"items.name": dict.fromkeys(names, 0.9), "net": {"9.00": 0.9}}
    chances.setdefault("items.amount", {"4.00": 0.9, "5.00": 0.9})
    table = assigned(typed(*pages), SCHEMA, chances, checks).tables["items"]
    return [[c.review if review else c.value for c in row.values() if c] for row in table]


@pytest.mark.parametrize(
    "page",
    [
        "green    4.00\ntea\nrye      5.00\nbread",
        "green\ntea      4.00\nrye\nbread    5.00",
        "green\ntea\n         4.00\nrye\nbread\n         5.00",
        "green\n         4.00\ntea\n\nrye\n         5.00\nbread",
    ],
    ids=["below", "above", "wholly above", "around"],
)
def test_a_wrapped_description_stays_with_its_numbers(page):
    found = rows([page], ["green", "tea", "rye", "bread"])
    assert found == [["green tea", "4.00"], ["rye bread", "5.00"]]


def test_rows_run_on_across_pages_and_equal_rows_are_both_kept():
    pages = ["Item   Sum\ntea    4.00\ntea    4.00", "Item   Sum\nbun    5.00"]
    assert rows(pages, ["tea", "bun"]) == [["tea", "4.00"], ["tea", "4.00"], ["bun", "5.00"]]


def test_numbers_on_two_lines_are_one_row():
    page = "tea        4.00\n2  x  2.00\nbun        5.00"
    found = rows([page], ["tea", "bun"], count={"2": 0.9}, price={"2.00": 0.9})
    assert found == [["tea", "2", "2.00", "4.00"], ["bun", "5.00"]]


def test_a_row_takes_an_unlikely_cell_but_a_lone_cell_is_no_row():
    found = rows(["tea   2   4.00\n\n\nSum       5.00"], ["tea"], count={"2": 0.1})
    assert found == [["tea", "2", "4.00"]]


TIMES = "@check(rows_of='items')\ndef times(count, price, amount): return count * price == amount"


def test_arithmetic_chooses_within_a_row_and_flags_what_does_not_add_up():
    page = "tea   2   2.00   4.80   4.00\nbun   3   2.00          5.00"
    scores = {"count": {"2": 0.9, "3": 0.9}, "price": {"2.00": 0.9}}
    scores["amount"] = {"4.80": 0.9, "4.00": 0.6, "5.00": 0.9}
    assert rows([page], ["tea", "bun"], TIMES, **scores)[0] == ["tea", "2", "2.00", "4.00"]
    flagged = rows([page], ["tea", "bun"], TIMES, review=True, **scores)[1]
    assert flagged == [[], *[["failed check: times"]] * 3]


def test_the_subtotal_drops_a_doubtful_row_but_never_a_sure_one():
    page = "tea    4.00\nbun    5.00\nCash   7.00\nNet    9.00"
    total = "@check\ndef sums(items, net): return sum(row['amount'] for row in items) == net"

    def found(chance, **options):
        amounts = {"4.00": 0.9, "5.00": 0.9, "7.00": chance}
        return rows([page], ["tea", "bun", "Cash"], total, amount=amounts, **options)

    assert found(0.4) == [["tea", "4.00"], ["bun", "5.00"]]
    assert found(0.99, review=True) == [[["failed check: sums"]] * 2] * 3
