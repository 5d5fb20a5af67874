from importlib import import_module

import pytest

import eigen_ray
from eigen_ray import EigenRayError
from eigen_ray.evaluation.metrics import score_records
from eigen_ray.labels.alignment import align
from eigen_ray.labels.files import read_labels
from eigen_ray.reading.wordfile import format_words
from eigen_ray.starters import starter_names
from eigen_ray.starters.samples import sample
from eigen_ray.starters.samples.drawing import Draw

every_starter = pytest.mark.parametrize("starter", starter_names())


def test_the_five_starters_are_there():
    assert starter_names() == ["form", "invoice", "lab-report", "paystub", "receipt"]


@every_starter
def test_layouts_vary_and_no_test_layout_is_trained_on(starter):
    choices = import_module(f"eigen_ray.starters.samples.{starter.replace('-', '_')}").LAYOUTS
    train, test = (
        {str(Draw(str(number), choices, test).layout) for number in range(300)}
        for test in (False, True)
    )
    assert min(len(train), len(test)) >= 8
    assert not train & test


@every_starter
def test_samples_repeat_by_number_and_differ_between_numbers(starter):
    pdfs = [sample(starter, number).sheet.pdf() for number in (1, 1, 2)]
    assert pdfs[0] == pdfs[1] != pdfs[2]
    assert format_words(sample(starter, 1).words()) == format_words(sample(starter, 1).words())


@every_starter
def test_the_labels_are_on_the_pages_and_the_rules_find_most_of_them(starter, tmp_path):
    _, file = eigen_ray.generate_samples(starter, tmp_path, count=20, split="test", form="words")
    extractor = eigen_ray.load(eigen_ray.init(tmp_path / "type", starter=starter))
    schema, pages = (
        extractor.model.kind.schema,
        [sample(starter, n, "test").words() for n in range(20)],
    )
    labels = {label.id: label for label in read_labels(file, schema)}
    aligned = [align(labels[page.id], extractor.prepare([page])[0].typed, schema) for page in pages]
    assert sum(len(a.missing) for a in aligned) <= 0.02 * sum(len(a.targets) for a in aligned)
    evaluation = score_records(map(extractor, pages), labels, schema)
    assert not evaluation.errors
    assert (
        min(evaluation.overall.f1, *(evaluation.by_name[f"rows:{t}"].f1 for t in schema.tables), 1)
        >= 0.7
    )
    assert extractor.model.kind.rules.checks


@pytest.mark.slow
@pytest.mark.parametrize("form", ["scans", "pdfs"])
def test_files_can_be_read_and_are_never_overwritten(tmp_path, form):
    files, labels = eigen_ray.generate_samples("invoice", tmp_path, count=3, form=form)
    coverage = eigen_ray.evaluate("invoice", files, labels=labels).coverage.values()
    assert sum(c.proposed for c in coverage) >= 0.9 * sum(c.expected for c in coverage)
    with pytest.raises(EigenRayError, match="exists already"):
        eigen_ray.generate_samples("form", tmp_path, form=form)
