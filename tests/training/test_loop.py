import pytest
import torch

import eigen_ray
from eigen_ray import EigenRayError, RunOptions, TrainingSettings
from eigen_ray.reading.wordfile import format_words
from eigen_ray.training.loop import Trainer, Worker
from eigen_ray.training.stage import Stage
from tests.support.backbones import tiny_backbone, tiny_settings
from tests.support.pages import document
from tests.support.shop import RULES

pytestmark = pytest.mark.slow
HERE = RunOptions(ray=False)


def trained(shop, settings, words=None, labels=None):
    words, labels = words or shop.words(range(60)), labels or shop.labels(range(20))
    out = shop.folder / "model"
    eigen_ray.train(shop.type, words, labels=labels, out=out, settings=settings, options=HERE)
    return out


def scores(shop, model):
    words, labels = shop.words(range(100, 120), "new.jsonl"), shop.labels(range(100, 120))
    evaluation = eigen_ray.evaluate(model, words, labels=labels)
    return {name: score.f1 for name, score in evaluation.by_name.items()}


@pytest.mark.parametrize("count", [0, 1, 2, 3])
def test_a_field_without_a_rule_is_learnt_whatever_the_number_of_rules(shop, backbone, count):
    (shop.type / "rules.py").write_text("@".join(RULES.split("@")[: count + 1]))
    learnt = scores(shop, trained(shop, tiny_settings(backbone)))
    assert min(learnt["clerk"], learnt["date"]) >= 0.9


def test_the_tagger_learns_a_field_from_rules_on_unlabelled_documents(shop, backbone, caplog):
    labels = shop.labels(range(10))
    # No labelled date is on its page, so the labels teach nothing about dates.
    labels.write_text(labels.read_text().replace('"date": "2024', '"date": "1999'))
    assert scores(shop, trained(shop, tiny_settings(backbone), labels=labels))["date"] >= 0.9
    assert "line 3: the date of 's002' is not found on its pages" in caplog.text


@pytest.mark.parametrize("architecture", ["layoutlmv3", "bros"])
def test_other_backbones_train(shop, tmp_path, architecture):
    settings = tiny_settings(str(tiny_backbone(tmp_path / "backbone", architecture)))
    assert scores(shop, trained(shop, settings))["clerk"] >= 0.9


def test_the_real_layoutlm_learns(shop):
    settings = TrainingSettings(method="eigen", layers=2, steps=60, learn_rules=False)
    assert min(scores(shop, trained(shop, settings)).values()) >= 0.8


def test_the_last_word_of_3000_can_be_extracted(shop, backbone):
    def page(id, lines, name):
        filler = "\n".join(["filler " * 10] * lines)
        return document(f"{filler}\n{'filler ' * 8}clerk {name}", id=id)

    words, labels = shop.folder / "long.jsonl", shop.folder / "long.csv"
    words.write_text("\n".join(format_words(page(name, 60, name)) for name in ("ann", "bob")))
    labels.write_text("id,clerk\nann,ann\nbob,bob")
    extractor = eigen_ray.load(trained(shop, tiny_settings(backbone, steps=60), words, labels))
    value = extractor(page("long", 299, "bob")).fields["clerk"]
    assert (value.value, value.words) == ("bob", [2999])


@pytest.mark.parametrize("method", ["eigen", "scorer"])
def test_a_resumed_run_ends_where_an_unbroken_one_does(shop, backbone, tmp_path, method):
    class Saving(Worker):
        def checkpoint(self, trainer):
            trainer.save(tmp_path)

    class Resuming(Worker):
        def restore(self, trainer):
            trainer.load(tmp_path)

    steps = []
    settings = tiny_settings(backbone, method=method, steps=10, checkpoint_every=6)
    runs = [Trainer(shop.stage(settings), w) for w in (Saving(), Resuming(steps.append))]
    for trainer in runs:
        trainer.run()
    assert steps == [7, 8, 9, 10]
    torch.testing.assert_close(*(trainer.course.state_dict() for trainer in runs))


@pytest.mark.parametrize("method", ["eigen", "scorer"])
def test_early_stopping_ends_a_run_that_has_stopped_improving(shop, backbone, method):
    corpus = shop.corpus(labelled=20)
    corpus.hold_out(seed=0)
    settings = tiny_settings(backbone, method=method, steps=1000, checkpoint_every=20)
    trainer = Trainer(Stage([corpus], settings), Worker())
    trainer.run()
    assert (len(corpus.labelled), len(corpus.held_out)) == (16, 4)
    assert trainer.step < 500
    assert trainer.unlearnt_fields() == []
    with pytest.raises(EigenRayError, match="needs 10 labelled documents, and there are 6"):
        shop.corpus().hold_out(seed=0)


def test_mixed_precision_follows_full_precision(shop, backbone):
    def loss(precision):
        settings = tiny_settings(backbone, steps=8, precision=precision)
        trainer = Trainer(shop.stage(settings), Worker())
        trainer.run()
        return float(trainer.course(0).detach())

    full, half = loss("fp32"), loss("bf16")
    assert half != full
    assert half == pytest.approx(full, rel=0.05)


def test_training_says_which_fields_it_never_predicts(shop, backbone, caplog):
    words, labels = shop.folder / "one.jsonl", shop.folder / "one.csv"
    words.write_text(format_words(document("clerk ann\ntotal 9.00", id="a")))
    labels.write_text("id,clerk,date,total\na,-,-,9.00")
    trained(shop, tiny_settings(backbone, steps=60), words, labels)
    assert "predicts no clerk and no date, even" in caplog.text
