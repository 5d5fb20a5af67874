"""The examples in the docs work as printed."""

import re
from pathlib import Path

import pytest

import eigen_ray
from eigen_ray.labels.files import read_labels
from eigen_ray.schema import Schema
from tests.support.files import pdf
from tests.support.options import assigned
from tests.support.pages import document, typed

DOCS = Path(__file__).parents[1] / "docs"


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)[1]


@pytest.fixture
def extractor(tmp_path):
    (tmp_path / "type.yaml").write_text(example("types-and-rules.md", "yaml"))
    (tmp_path / "rules.py").write_text(example("types-and-rules.md", "python"))
    return eigen_ray.load(tmp_path)


def test_the_type_and_its_rules(extractor):
    record = extractor(
        document("SUB TOTAL   18.00\nTOTAL       19.08\n\nTHANKS\nCASH        20.00")
    )
    assert record.fields["total"].value == "19.08"


@pytest.mark.parametrize(("language", "name"), [("csv", "labels.csv"), ("json", "labels.jsonl")])
def test_the_labels(extractor, tmp_path, language, name):
    (tmp_path / name).write_text(example("labels.md", language))
    first, *_ = read_labels(tmp_path / name, extractor.model.kind.schema)
    assert first.fields["date"] == ["2018-12-25"]


@pytest.mark.slow
def test_the_python_example(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("scans").mkdir()
    Path("scans/a.pdf").write_bytes(pdf())
    Path("labels.csv").write_text("id,total\na,19.08")
    exec(example("python.md", "python"), {})
    assert capsys.readouterr().out == "a 19.08\n1 done, 0 skipped, 0 failed 1.0\n"


def test_the_checks():
    columns = dict.fromkeys(("quantity", "price", "amount"), "amount")
    schema = Schema(
        name="x",
        fields=dict.fromkeys(("subtotal", "tax", "total"), "amount"),
        tables={"items": columns},
    )
    source = re.search(
        r"## Checks.*?```python\n(.*?)```", (DOCS / "types-and-rules.md").read_text(), re.DOTALL
    )
    chances = {"subtotal": {"5.00": 0.9}, "total": {"9.00": 0.9, "5.00": 0.5}}
    record = assigned(typed("5.00  9.00"), schema, chances, source[1])
    assert record.fields["total"].value == "5.00"


def test_the_source_file(tmp_path):
    (tmp_path / "a.yaml").write_text(example("transfer.md", "yaml"))
    assert eigen_ray.Source.of(tmp_path / "a.yaml").docs == [
        tmp_path / "scans",
        tmp_path / "more/*.pdf",
    ]


def test_every_link_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
        return {re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings}

    links = [
        (page.parent / path if path else page, anchor)
        for page in (*DOCS.glob("*.md"), *DOCS.parent.glob("*.md"))
        for path, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text())
    ]
    assert len(links) > 40
    assert [(p, a) for p, a in links if not p.exists() or (a and a not in anchors(p))] == []
