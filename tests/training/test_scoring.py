import pytest
import torch

import eigen_ray
from eigen_ray import RunOptions, TrainingSettings
from eigen_ray.training.scoring import ScorerCourse
from tests.support.shop import sale

SETTINGS = TrainingSettings(method="scorer", steps=80, batch_size=64)


@pytest.mark.parametrize("workers", [2, 3])
def test_the_workers_parts_average_to_the_whole_loss(shop, workers):
    course = ScorerCourse(shop.stage(SETTINGS))
    parts = [course(5, rank, workers) for rank in range(workers)]
    torch.testing.assert_close(torch.stack(parts).mean(), course(5))


def scores(shop, labels):
    model, options = shop.folder / "model", RunOptions(ray=False)
    words = shop.words(range(60))
    eigen_ray.train(shop.type, words, labels=labels, out=model, settings=SETTINGS, options=options)
    new = range(100, 120)
    evaluation = eigen_ray.evaluate(model, shop.words(new), labels=shop.labels(new))
    return {name: score.f1 for name, score in evaluation.by_name.items()}


@pytest.mark.slow
def test_the_scorer_learns_from_labels_alone(shop):
    (shop.type / "rules.py").unlink()
    assert min(scores(shop, shop.labels(range(10))).values()) >= 0.9


@pytest.mark.slow
def test_the_scorer_learns_an_unlabelled_field_from_the_aggregator(shop, caplog):
    labels = shop.folder / "clerks.csv"
    labels.write_text("id,clerk\n" + "".join(f"s{n:03},{sale(n)[1]['clerk']}\n" for n in range(10)))
    assert min(scores(shop, labels).values()) >= 0.9
    (shop.type / "rules.py").unlink()
    scores(shop, labels)
    assert "predicts no date and no total" in caplog.text
