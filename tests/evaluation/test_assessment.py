from eigen_ray.document import Document
from eigen_ray.evaluation.coverage import Coverage, span_coverage, value_coverage
from eigen_ray.evaluation.metrics import max_f1
from eigen_ray.labels.label import Label, Span
from eigen_ray.record import Record, Value
from eigen_ray.schema import Schema
from tests.support.pages import typed

SCHEMA = Schema(name="x", fields={"name": "text", "total": "amount", "day": "date"})
PAGE = typed(
    "We thank our friend Ann Lee for all her help\nTotal  19.00  Ref 1-7.50\n20 Thermidor 2024"
)


def test_coverage_tells_a_misreading_from_a_missed_candidate():
    def covered(name, value, any_run=()):
        coverage = value_coverage(PAGE, Label("doc", {name: [value]}), SCHEMA, any_run=any_run)
        return coverage[name].printed, coverage[name].proposed

    assert [covered("total", v) for v in ("19", "7.50", "9.00")] == [(1, 1), (1, 0), (0, 0)]
    assert [covered("day", day) for day in ("2024-08-20", "2024-08-21")] == [(1, 0), (0, 0)]
    assert [covered("name", name) for name in ("Ann Lee", "Ann Lea")] == [(1, 0), (0, 0)]
    assert covered("name", "Ann Lee", any_run=["name"]) == (1, 1)


def test_a_span_is_covered_by_a_candidate_with_exactly_its_words():
    spans = [Span(field="name", words=words) for words in ([10], [4, 5], [4, 6], [99])]
    label = Label("doc", spans=spans)
    assert span_coverage(PAGE, label, SCHEMA, any_run=())["name"] == Coverage(4, 3, 1)
    assert span_coverage(PAGE, label, SCHEMA, any_run=["name"])["name"] == Coverage(4, 3, 2)


def test_max_f1_takes_the_best_threshold_but_cannot_part_ties():
    def peak(*guesses):
        labels = {str(n): Label("", {"total": ["1"]}) for n in range(len(guesses))}
        records = [
            Record.of(
                Document(str(n), ""), SCHEMA, {"total": [Value(value, "", 1, [], [], chance)]}
            )
            for n, (value, chance) in enumerate(guesses)
        ]
        return max_f1(records, labels, SCHEMA, "values")

    assert peak(("1", 0.9), ("1", 0.02), ("2", 0.01), ("2", 0.01)) == {"total": 4 / 6}
    assert peak(("1", 0.9), ("1", 0.01), ("2", 0.01), ("2", 0.01)) == {"total": 4 / 8}
