import pickle

import pytest

from eigen_ray import EigenRayError
from eigen_ray.labels.alignment import align
from eigen_ray.labels.label import Label
from eigen_ray.rules.analysis import VoteTally
from eigen_ray.rules.ruleset import RuleSet
from eigen_ray.schema import Schema
from tests.support.pages import typed

SCHEMA = Schema(name="bill", fields={"total": "amount", "date": "date"})


def rules(*bodies):
    """Each rule is the arguments of its decorator, its name and what it returns."""
    source = "".join(f"@votes_for({a})\ndef {name}(page): return {b}\n" for a, name, b in bodies)
    return RuleSet("from eigen_ray.rules import *\n" + source, SCHEMA)


def test_votes_are_discrete_or_scored():
    ruleset = rules(
        ("'total'", "plain", "page.typed('amount')"),
        ("NO_FIELD", "scored", "page.phrase('cash').scored(0.35)"),
    )
    (votes,) = ruleset.apply(typed("cash 9.00"))
    assert votes.tolist() == [[0, 35], [100, 0]]
    assert ruleset.classes.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("1 / 0", r"ZeroDivisionError.*rules\.py, line 3"),
        ("None", "returned NoneType"),
        ("page.words.scored(2)", "from 0 to 1"),
        ("page.typed('money')", "unknown type 'money'"),
    ],
)
def test_a_rule_that_fails_is_named_with_its_document(body, complaint):
    with pytest.raises(EigenRayError, match=f"'broken' on page 1 of 'doc'.*{complaint}"):
        rules(("'total'", "broken", body)).apply(typed("Total 9.00"))


@pytest.mark.parametrize(
    ("bodies", "complaint"),
    [
        ([("'totl'", "a", "0")], "'a' .* unknown field 'totl'. Choose from total, date"),
        ([("'total'", "a", "(")], "line 3"),
        ([("'total', precision=90", "a", "0")], "from 0 to 1, not 90"),
        ([("'total'", "a", "0"), ("'date'", "a", "0")], "two rules called 'a'"),
    ],
)
def test_bad_rules_do_not_load(bodies, complaint):
    with pytest.raises(EigenRayError, match=complaint):
        rules(*bodies)


def test_rules_of_two_types_travel_and_do_not_collide():
    pair = [rules(("'total'", "same", f"page.phrase('{word}')")) for word in ("one", "two")]
    votes = [
        copy.apply(typed("one two"))[0].ravel().tolist()
        for copy in pickle.loads(pickle.dumps(pair))
    ]
    assert votes == [[100, 0], [0, 100]]


def test_coverage_overlap_conflict_and_precision():
    ruleset = rules(
        ("'total'", "amounts", "page.typed('amount')"),
        ("'total'", "captioned", "page.right_of(page.phrase('total'))"),
        ("NO_FIELD", "cash", "page.phrase('cash').lines()"),
    )
    tally = VoteTally(ruleset)
    for text, fields in [
        ("Tea 2.00\nTotal 9.00\nCash 10.00", {"total": ["9.00"]}),
        ("Total 4.00", {"date": []}),  # Nobody looked for this total, so it judges nothing.
    ]:
        document = typed(text)
        tally.add(ruleset.apply(document), align(Label("doc", fields), document, SCHEMA))
    report = tally.report({})
    assert (report.documents, report.words) == (2, 8)
    assert [
        (r.documents, r.votes, r.overlaps, r.conflicts, r.right, r.judged) for r in report.rules
    ] == [
        (2, 4, 3, 1, 1, 3),
        (2, 2, 2, 0, 1, 1),
        (1, 2, 1, 1, 2, 2),
    ]
