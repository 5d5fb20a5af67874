import pytest
from hypothesis import given
from hypothesis import strategies as st

import eigen_ray
from eigen_ray import RunOptions, TrainingSettings
from eigen_ray.document import Document, Page
from eigen_ray.evaluation.metrics import score_records
from eigen_ray.labels.files import read_labels
from eigen_ray.reading.wordfile import format_words
from eigen_ray.starters.samples import sample
from eigen_ray.training.corpus import Corpus, vote_on
from eigen_ray.training.weighing import networks_needed
from tests.support.backbones import tiny_settings
from tests.support.pages import document
from tests.support.shop import sale

pytestmark = pytest.mark.slow
HERE = RunOptions(ray=False)
CLUES = TrainingSettings(method="clues")


def trained(kind, words, labels, settings=CLUES, sources=()):
    out = labels.with_name("model")
    eigen_ray.train(
        kind, words, labels=labels, out=out, settings=settings, sources=sources, options=HERE
    )
    return eigen_ray.load(out)


def accuracy(extractor, name):
    found = [
        (extractor(page).values(name), values[name]) for page, values in map(sale, range(99, 129))
    ]
    return sum([v.value for v in held] == [right] for held, right in found) / len(found)


@pytest.fixture(scope="module")
def invoices(tmp_path_factory):
    """Ten labels and no rules."""
    folder = tmp_path_factory.mktemp("invoices")
    words, labels = eigen_ray.generate_samples("invoice", folder, count=10, form="words")
    kind = eigen_ray.init(folder / "type", starter="invoice")
    (kind / "rules.py").unlink()
    return trained(kind, words, labels)


def test_ten_labels_and_no_rules_give_fields_and_rows_on_new_layouts(invoices, tmp_path):
    _, file = eigen_ray.generate_samples("invoice", tmp_path, count=30, split="test", form="words")
    schema = invoices.model.kind.schema
    records = [invoices(sample("invoice", number, "test").words()) for number in range(30)]
    scores = score_records(
        records, {label.id: label for label in read_labels(file, schema)}, schema
    )
    assert min(scores.overall.f1, scores.by_name["rows:items"].f1) >= 0.85


_WORDS = st.tuples(
    st.sampled_from(["Total", "9.00", "", "1/2/2024", "No:", "2", "18.00", "é"]),
    st.lists(st.integers(0, 100), min_size=4, max_size=4),
)


@given(st.lists(st.lists(_WORDS, max_size=14), max_size=3))
def test_any_pages_give_a_record_whose_values_are_on_them(invoices, pages):
    read = [
        Page.from_units(100, 100, [t for t, _ in page], [b for _, b in page], origin="word file")
        for page in pages
    ]
    record = invoices(Document("a", "", tuple(read)))
    cells = [cell for row in record.tables["items"] for cell in row.values()]
    assert record.status == "ok"
    for value in filter(None, (*record.fields.values(), *cells)):
        texts = read[value.page - 1].texts
        assert value.text.replace(" ", "") in "".join(texts[word] for word in value.words)


def test_the_pool_teaches_a_caption_that_no_label_shows(shop):
    (shop.type / "rules.py").unlink()
    few = [n for n in range(40) if "total" in sale(n)[0].pages[0].texts][:3]
    labels = shop.labels(few)

    def confidence(pool):
        extractor = trained(shop.type, shop.words([*few, *pool]), labels)
        total = extractor(document("tea   12.00\ndue    3.50\ncash  20.00")).fields["total"]
        return total.confidence if total.value == "3.50" else 0

    assert 1 - confidence(range(40, 120)) < (1 - confidence([])) / 2


def test_labels_outweigh_a_rule_that_they_contradict(shop):
    (shop.type / "rules.py").write_text(
        "from eigen_ray.rules import votes_for\n@votes_for('total', precision=0.99)\n"
        "def cash(page): return page.right_of(page.phrase('cash'))"
    )
    extractor = trained(shop.type, shop.words(range(60)), shop.labels(range(10)))
    assert accuracy(extractor, "total") == 1


def test_a_field_that_nobody_labelled_comes_from_its_rules_or_not_at_all(shop, caplog):
    labels = shop.folder / "clerks.csv"
    labels.write_text("id,clerk\n" + "".join(f"s{n:03},{sale(n)[1]['clerk']}\n" for n in range(5)))
    assert accuracy(trained(shop.type, shop.words(range(30)), labels), "total") == 1
    (shop.type / "rules.py").unlink()
    fields = trained(shop.type, shop.words(range(30)), labels)(sale(99)[0]).fields
    assert (fields["date"], fields["total"]) == (None, None)
    assert "No label shows date or total" in caplog.text


def test_a_field_can_be_learnt_to_be_absent(shop):
    (shop.type / "rules.py").unlink()
    pages = {n: f"tea   {n}.00\n" + f"total   {n}.50" * (n % 2) for n in range(1, 9)}
    words, labels = shop.folder / "some.jsonl", shop.folder / "some.csv"
    words.write_text(
        "\n".join(format_words(document(text, id=f"d{n}")) for n, text in pages.items())
    )
    labels.write_text(
        "id,total\n" + "".join(f"d{n},{f'{n}.50' if n % 2 else '-'}\n" for n in pages)
    )
    extractor = trained(shop.type, words, labels)
    totals = [extractor(document(text)).fields["total"] for text in ("tea  9.00", "total  9.50")]
    assert [total and total.value for total in totals] == [None, "9.50"]


def test_the_best_of_wrong_candidates_is_flagged_where_the_value_is_missing(shop):
    (shop.type / "rules.py").unlink()
    extractor = trained(shop.type, shop.words(range(40)), shop.labels(range(6)))
    total = extractor(document("clerk ann\nbun   7.00")).fields["total"]
    assert total is None or total.review
    assert extractor(sale(99)[0]).fields["total"].review == []


def test_auto_adds_a_network_only_where_the_clues_need_one(shop, backbone, tmp_path):
    auto = tiny_settings(backbone, method="auto", steps=4)
    words, labels = shop.words(range(8)), shop.labels(range(4))
    assert trained(shop.type, words, labels, auto).model.card.parts == ["clues"]
    taught = trained(shop.type, words, labels, auto, [shop.source(range(20, 30))])
    assert (taught.model.card.parts, accuracy(taught, "total")) == (["clues", "scorer"], 1)

    kind = eigen_ray.init(tmp_path / "form", starter="form")
    (kind / "rules.py").unlink()
    forms = trained(
        kind, *eigen_ray.generate_samples("form", tmp_path, count=3, form="words"), auto
    )
    assert forms.model.card.parts == ["clues", "tagger"]
    assert forms(sample("form", 0).words()).fields["question"]


@pytest.mark.parametrize(("starter_rules", "method"), [(True, "eigen"), (False, "supervised")])
def test_only_rules_that_are_mostly_right_teach_the_tagger(tmp_path, starter_rules, method):
    kind = eigen_ray.load("form").model.kind
    kind = kind if starter_rules else kind.without_rules()
    words, labels = eigen_ray.generate_samples("form", tmp_path, count=3, form="words")
    pairs = zip(eigen_ray.read(words), read_labels(labels, kind.schema), strict=True)
    corpus = Corpus(kind, [vote_on(document, kind, label, ["clues"]) for document, label in pairs])

    def needed(word_f1, **settings):
        networks = networks_needed(corpus, word_f1, TrainingSettings(**settings), False)
        return [(each.method, each.depth) for each in networks]

    assert (needed(0.99), needed(0.9)) == ([], [(method, 6)])
    assert needed(0.7) == [(method, 6 if starter_rules else 12)]
    assert needed(0.7, layers=4) == [(method, 4)]


def test_a_type_with_no_rules_trains_the_aggregator_on_learnt_ones(shop):
    (shop.type / "rules.py").unlink()
    cage = TrainingSettings(method="cage")
    extractor = trained(shop.type, shop.words(range(40)), shop.labels(range(10)), cage)
    assert [accuracy(extractor, name) for name in ("clerk", "date", "total")] == [1, 1, 1]
