import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigen_ray.layout import Layout
from eigen_ray.rules import Words
from eigen_ray.rules.geometry import in_reach
from tests.support.pages import rule_page, typeset

PAGE = rule_page("""
    Corner Shop Ltd
    Item        Qty   Price
    Tea         2     18.00
    SUB-TOTAL         18.00
    T0TAL DUE:        19.08
    Date:25/12/2018   Thanks
""")
QTY, TEA = PAGE.phrase("qty"), PAGE.phrase("tea")


@pytest.mark.parametrize(
    ("selection", "texts"),
    [
        (PAGE.matching(r"\d+"), ["2"]),
        (PAGE.search(r"Shop \w"), ["Shop", "Ltd"]),
        (PAGE.phrase("sub total"), ["SUB-TOTAL"]),
        (PAGE.phrase("subtotal"), ["SUB-TOTAL"]),
        (PAGE.phrase("total due"), ["T0TAL", "DUE:"]),
        (PAGE.phrase("total due", similarity=1), []),
        (PAGE.phrase("date"), ["Date:25/12/2018"]),
        (PAGE.phrase("ltd item"), []),
        (PAGE.one_of(["ltd", "thank", "corner shop"]), ["Corner", "Shop", "Ltd"]),
        (PAGE.typed("date"), ["Date:25/12/2018"]),
        (PAGE.typed("amount"), ["2", "18.00", "18.00", "19.08"]),
        (PAGE.region(left=0.7, top=0.8), ["Thanks"]),
        (PAGE.top_lines(1), ["Corner", "Shop", "Ltd"]),
        (PAGE.bottom_lines(1), ["Date:25/12/2018", "Thanks"]),
        (PAGE.right_of(TEA), ["2", "18.00"]),
        (PAGE.left_of(QTY), ["Item"]),
        (PAGE.same_line(QTY), ["Item", "Price"]),
        (PAGE.below(QTY, lines=2), ["2"]),
        (PAGE.above(TEA), ["Corner", "Item"]),
        (PAGE.same_column(PAGE.phrase("price")), ["18.00", "18.00", "19.08", "Thanks"]),
        (PAGE.after(QTY, lines=1), ["Tea", "2", "18.00"]),
        (PAGE.before(QTY), ["Corner", "Shop", "Ltd"]),
        (PAGE.near(TEA), ["Item", "SUB-TOTAL"]),
        (PAGE.between(QTY, PAGE.phrase("sub total")), ["Price", "Tea", "2", "18.00"]),
        (PAGE.between(PAGE.phrase("due"), QTY), []),
        (PAGE.typed("amount").first(), ["2"]),
        (PAGE.typed("amount").last(), ["19.08"]),
        (PAGE.phrase("shop").cells(), ["Corner", "Shop", "Ltd"]),
        (TEA.lines() - TEA & ~PAGE.matching("2") | QTY, ["Qty", "18.00"]),
    ],
)
def test_selections(selection, texts):
    assert selection.texts == texts


@pytest.mark.parametrize(
    "relation",
    ["right_of", "left_of", "same_line", "above", "below", "same_column", "near", "after"],
)
def test_without_anchors_nothing_is_selected(relation):
    assert not getattr(PAGE, relation)(PAGE.phrase("absent"))


def test_similarity_ranks_spellings():
    exact, misread, other = rule_page("Balance\nBalanse\nBread").similarity("balance")
    assert exact == 1 > misread > other == 0


@given(
    st.lists(st.text("x ", min_size=20, max_size=20), min_size=1, max_size=8),
    st.integers(-4, 4),
    st.integers(0, 4),
    st.randoms(use_true_random=False),
)
def test_reach_agrees_with_comparing_every_pair(lines, first, extent, rng):
    layout = Layout(typeset("\n".join(f"|{line}|" for line in lines)))
    anchors = Words(layout, np.array([rng.random() < 0.3 for _ in layout.texts])).mask
    left, _, right, _ = layout.boxes.T
    # A margin of half a character keeps every pair clear of the grid's rounding.
    margin = 0.5 / 22
    down = layout.line[:, None] - layout.line[anchors]
    beside = (left[:, None] < right[anchors] + margin) & (right[:, None] > left[anchors] - margin)
    expected = (beside & (first <= down) & (down <= first + extent)).any(axis=1)
    assert (in_reach(layout, anchors, first, first + extent, margin) == expected).all()


def test_a_phrase_printed_as_one_word_does_not_take_in_the_value_after_it():
    page = rule_page("SUBTOTAL  9,000\nSub Total  9,000")
    assert page.phrase("sub total").texts == ["SUBTOTAL", "Sub", "Total"]
