from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigen_ray import EigenRayError
from eigen_ray.errors import DocumentError
from eigen_ray.extraction.consistency import FAILURE_COST, Choice, reconcile
from eigen_ray.rules import check
from eigen_ray.schema import Schema
from tests.support.options import assigned
from tests.support.pages import typed

SCHEMA = Schema(
    name="bill",
    fields={"net": "amount", "tax": "amount", "total": "amount", "sent": "date", "due on": "date"},
)
BILL = typed("""
    Sent  2024-03-20   Due  2024-04-19   Ordered  2024-03-01
    Net     10.00
    Tax      2.00
    Total   12.00
    Cash    20.00
""")
ADDS_UP = "@check\ndef adds_up(net, tax, total): return net + tax == total"
SURE = {"net": {"10.00": 0.9}, "tax": {"2.00": 0.9}}


def test_a_check_overrules_a_higher_scored_but_inconsistent_candidate():
    chances = SURE | {"total": {"20.00": 0.9, "12.00": 0.6}}
    assert assigned(BILL, SCHEMA, chances).fields["total"].value == "20.00"
    fields = assigned(BILL, SCHEMA, chances, ADDS_UP).fields
    assert (fields["total"].value, fields["total"].confidence) == ("12.00", 0.6)
    assert (fields["total"].review, fields["net"].review) == (["chosen by checks over 20.00"], [])


def test_a_check_gets_dates_and_may_name_its_fields():
    chances = {"sent": {"2024-03-20": 0.9}, "due on": {"2024-03-01": 0.8, "2024-04-19": 0.7}}
    ordered = "@check('sent', 'due on')\ndef in_order(a, b): return (b - a).days >= 0"
    assert assigned(BILL, SCHEMA, chances, ordered).fields["due on"].value == "2024-04-19"


@pytest.mark.parametrize("totals", [{"20.00": 0.9}, {"20.00": 0.9, "12.00": 0.0002}])
def test_without_a_credible_way_out_the_values_stand_and_are_flagged(totals):
    chances = SURE | {"total": totals, "sent": {"2024-03-20": 0.9}}
    fields = assigned(BILL, SCHEMA, chances, ADDS_UP).fields
    assert fields["total"].value == "20.00"
    assert {name: value.review for name, value in fields.items() if value and value.review} == {
        name: ["failed check: adds_up"] for name in ("net", "tax", "total")
    }


def test_a_check_never_fills_in_an_absent_field():
    fields = assigned(BILL, SCHEMA, SURE | {"total": {"12.00": 0.1}}, ADDS_UP).fields
    assert (fields["total"], fields["net"].review) == (None, [])


def test_a_default_stands_in_for_an_absent_field():
    chances = {"net": {"10.00": 0.9, "12.00": 0.5}, "total": {"12.00": 0.9}}
    fields = assigned(BILL, SCHEMA, chances, ADDS_UP.replace("tax, total)", "total, tax=0)")).fields
    assert (fields["net"].value, fields["tax"]) == ("12.00", None)


def test_each_field_has_its_own_threshold():
    chances = {"net": {"10.00": 0.2}, "tax": {"2.00": 0.6}}
    fields = assigned(BILL, SCHEMA, chances, thresholds={"net": 0.1, "tax": 0.7}).fields
    assert (fields["net"].value, fields["tax"]) == ("10.00", None)


def test_many_values_never_share_a_word_and_reach_checks_as_a_list():
    schema = Schema(name="x", fields={"item": {"type": "text", "many": True}})
    chances = {"item": {"green tea": 0.9, "tea": 0.8, "rye bread": 0.7}}
    three = "@check\ndef three(item): return len(item) == 3"
    values = assigned(typed("rye bread\ngreen tea"), schema, chances, three).fields["item"]
    assert [(v.value, v.review) for v in values] == [
        (text, ["failed check: three"]) for text in ("rye bread", "green tea")
    ]


@pytest.mark.parametrize(
    ("body", "complaint"), [("1 / 0", "ZeroDivisionError.*line 3"), ("None", "not True or False")]
)
def test_a_broken_check_never_counts_as_passing(body, complaint):
    with pytest.raises(DocumentError, match=f"'broken' on 'doc'.*{complaint}"):
        assigned(BILL, SCHEMA, SURE, f"@check\ndef broken(net): return {body}")


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("@check\ndef odd(vat): return True", "unknown field 'vat'. Choose from net, tax"),
        ("@check(rows_of='items')\ndef odd(a): return True", "unknown table 'items'"),
        ("@check('net', 'tax')\ndef odd(a): return True", "a parameter for each"),
    ],
)
def test_a_check_of_unknown_fields_is_refused_on_loading(source, complaint):
    with pytest.raises(EigenRayError, match=complaint):
        assigned(BILL, SCHEMA, {}, source)


_CHOICES = st.lists(st.builds(Choice, st.integers(0, 4), st.floats(0, 9)), max_size=3)


@given(st.lists(st.tuples(st.integers(0, 4), _CHOICES), min_size=4, max_size=4))
def test_the_search_finds_what_trying_everything_does(drawn):
    choices = {
        name: [Choice(best), *rest] for name, (best, rest) in zip("abcd", drawn, strict=True)
    }
    checks = [check(lambda a, b, c: a + b == c), check(lambda d, c: d > c)]

    def cost(picks):
        taken = {name: choices[name][pick] for name, pick in picks.items()}
        failures = sum(not c(*(taken[name].value for name in c.names)) for c in checks)
        return sum(choice.cost for choice in taken.values()) + FAILURE_COST * failures

    picked, _ = reconcile(choices, checks, lambda check, values: check(*values))
    every = product(*(range(len(held)) for held in choices.values()))
    assert cost(picked) == pytest.approx(
        min(cost(dict(zip("abcd", p, strict=True))) for p in every)
    )
