import pytest

import eigen_ray
from eigen_ray import EigenRayError, RunOptions, Source, TrainingSettings
from eigen_ray.labels.label import Label
from eigen_ray.models.surroundings import token_of
from eigen_ray.rules.document_type import DocumentType
from eigen_ray.rules.ruleset import RuleSet
from eigen_ray.schema import Schema
from eigen_ray.training.corpus import Corpus, vote_on
from eigen_ray.training.scoring import ScorerCourse
from eigen_ray.training.stage import Stage, shared_stage
from eigen_ray.training.tagging import TaggerCourse
from tests.support.backbones import tiny_settings
from tests.support.pages import document
from tests.support.shop import sale


def french():
    schema = Schema(name="note", fields={"somme": "amount"})
    kind = DocumentType(schema, RuleSet("", schema))
    pages = [document("somme  9.00\nreste  1.00", id=id) for id in "ab"]
    label = Label("", {"somme": ["9.00"]})
    return Corpus(kind, [vote_on(page, kind, label, ["scorer"]) for page in pages])


@pytest.mark.parametrize(("regime", "knows"), [("multi-domain", True), ("fine-tune", False)])
def test_only_multi_domain_training_has_one_vocabulary_for_both(shop, regime, knows):
    settings = TrainingSettings(method="scorer", transfer=regime)
    vocabulary = ScorerCourse(shared_stage([french()], [shop.corpus()], settings)).scorer.vocabulary
    assert (token_of("cash") in vocabulary, token_of("somme") in vocabulary) == (True, knows)


def test_each_type_trains_the_one_encoder_and_its_own_head(shop, backbone):
    course = TaggerCourse(Stage([shop.corpus(), french()], tiny_settings(backbone), shared=True))
    reached = set()
    for step in range(6):
        course.zero_grad()
        course(step).backward()
        taggers = [domain.model.tagger for domain in course.domains]
        assert taggers[1].encoder.embeddings.LayerNorm.weight.grad.any()
        reached.add(tuple(tagger.head.weight.grad is not None for tagger in taggers))
    assert reached == {(True, False), (False, True)}


@pytest.mark.slow
@pytest.mark.parametrize("method", ["scorer", "supervised"])
@pytest.mark.parametrize("regime", ["scratch", "fine-tune", "multi-domain"])
def test_a_field_that_only_the_source_labels_carries_over(shop, backbone, method, regime):
    (shop.type / "rules.py").unlink()
    source = Source(shop.type, shop.words(range(30), "source.jsonl"), shop.labels(range(30)))
    labels, model = shop.folder / "dates.csv", shop.folder / "model"
    labels.write_text(f"id,date\ns050,{sale(50)[1]['date']}")
    settings = tiny_settings(backbone, method=method, transfer=regime, shared_steps=150, steps=2)
    eigen_ray.train(
        shop.type,
        shop.words([50]),
        labels=labels,
        out=model,
        sources=[source],
        settings=settings,
        options=RunOptions(ray=False),
    )
    extractor, new = eigen_ray.load(model), list(map(sale, range(100, 120)))
    found = [(extractor(page).values("clerk"), values["clerk"]) for page, values in new]
    right = sum([value.value for value in clerks] == [clerk] for clerks, clerk in found)
    assert (right >= 16) == (regime != "scratch")
    assert not list(shop.folder.glob("*.work/checkpoints/*"))


def test_a_source_file_is_read_from_its_own_folder(tmp_path):
    path = tmp_path / "a.yaml"
    path.write_text("type: invoice\ndocs: [scans/*.pdf, 's3://b/c']\nlabels: /l.csv\n")
    source = Source.of(path)
    assert (source.type, str(source.labels)) == ("invoice", "/l.csv")
    assert source.docs == [tmp_path / "scans/*.pdf", "s3://b/c"]
    (tmp_path / "invoice").mkdir()
    assert Source.of(path).type == tmp_path / "invoice"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("type: a\ndocs: b", "labels: Field required"),
        ("type: a\ndocs: b\nlabels: c\nlables: d", "lables: unknown key"),
        ("type: a\ndocs: b\ndocs: c\nlabels: c", "'docs' appears twice"),
    ],
)
def test_a_bad_source_file_names_its_fault(tmp_path, text, complaint):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(EigenRayError, match=f"a.yaml.*{complaint}"):
        Source.of(tmp_path / "a.yaml")


def test_sources_are_refused_where_they_would_be_ignored_or_targets_would_collide(shop):
    source, out = shop.source(range(3)), shop.folder / "models"
    with pytest.raises(EigenRayError, match="learns nothing from other types"):
        settings = TrainingSettings(method="vote")
        eigen_ray.train_many([source], out=out, sources=[source], settings=settings)
    with pytest.raises(EigenRayError, match="Two targets are called 'source'"):
        eigen_ray.train_many([source, source], out=out)
