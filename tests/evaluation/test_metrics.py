from dataclasses import replace

from eigen_ray.document import Document
from eigen_ray.evaluation.metrics import Score, score_records
from eigen_ray.labels.label import Label, Span
from eigen_ray.record import Record, Value
from eigen_ray.schema import Schema

SCHEMA = Schema(
    name="x",
    fields={"name": "text", "total": "amount", "item": {"type": "text", "many": True}},
    tables={"rows": {"what": "text", "cost": "amount"}},
)


def value(text="", words=()):
    return Value(text, text, 1, [0, 0, 1, 1], list(words), 1)


def record(id, **found):
    return Record.of(Document(id, ""), SCHEMA, found)


def test_values_compare_by_type_and_unlabelled_fields_do_not_count():
    records = [
        record("a", name=[value("ACME  ltd")], total=[value("9.0")], item=[value("unjudged")]),
        record("b", name=[value("Acme Ltd.")], total=[value("1.00")]),
    ]
    labels = {
        "a": Label("a", {"name": ["Acme Ltd"], "total": ["9.00"]}),
        "b": Label("b", {"name": ["Acme Ltd"], "total": []}),
    }
    evaluation = score_records(records, labels, SCHEMA)
    assert evaluation.by_name == {"name": Score(1, 2, 2), "total": Score(1, 1, 2)}
    assert evaluation.overall.f1 == 4 / 7


def test_a_row_counts_only_when_every_cell_is_right():
    found = [{"what": value("Tea"), "cost": value("2.0")}, {"what": value("Bun"), "cost": None}]
    expected = [{"what": "tea", "cost": "2"}, {"what": "bun", "cost": "1"}]
    labels = {"a": Label("a", tables={"rows": expected})}
    evaluation = score_records([replace(record("a"), tables={"rows": found})], labels, SCHEMA)
    assert (evaluation.by_name, evaluation.overall) == ({"rows:rows": Score(1, 2, 2)}, Score())


def test_runs_forgive_the_boundary_that_spans_do_not():
    spans = [Span(field="item", words=words) for words in ([1, 2], [3], [7])]
    records = [record("a", item=[value(words=[1, 2, 3]), value(words=[7])])]
    labels = {"a": Label("a", spans=spans)}
    assert score_records(records, labels, SCHEMA).overall == Score(1, 3, 2)
    assert score_records(records, labels, SCHEMA, "runs").overall == Score(2, 2, 2)
