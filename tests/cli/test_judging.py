"""calibrate, explain and pick, on a trained model."""

import json

import pytest

import eigen_ray
from eigen_ray import EigenRayError, RunOptions
from tests.support.commands import run
from tests.support.pages import document
from tests.support.shop import Shop, sale

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("judged"))
    shop.add_rules(
        "from eigen_ray.rules import check\n@check\ndef is_small(total):\n    return total < 100\n"
    )
    shop.model, shop.docs = shop.folder / "model", shop.words(range(70))
    labels, options = shop.labels(range(5)), RunOptions(ray=False)
    eigen_ray.train(shop.type, shop.docs, labels=labels, out=shop.model, options=options)
    return shop


def test_explain_shows_votes_scores_and_checks(shop):
    explain = "explain", shop.model, shop.docs, "--id", "s009", "--field", "total"
    told = json.loads(run(*explain, "--json").stdout)
    best = told["candidates"][0]
    assert (best["value"], best["chosen"]) == (sale(9)[1]["total"], True)
    assert (best["votes"], told["checks"]) == ({"beside_total": "total"}, {"is_small": "passed"})
    assert {"model", "clues", "OCR"} <= best["scores"].keys()
    shown = run(*explain).stdout
    assert all(part in shown for part in (best["value"], "beside_total", "is_small"))
    assert "Choose from clerk" in run(*explain[:-1], "sum", status=2).stderr


def test_pick_leaves_out_what_the_model_learnt_from(shop):
    picked = run("pick", shop.model, shop.words(range(7), "few.jsonl")).stdout
    assert sorted(picked.split()) == ["s005", "s006"]


def test_calibration_needs_enough_fresh_labels_and_then_decides_review(shop):
    def calibrate(numbers):
        return eigen_ray.calibrate(shop.model, shop.docs, labels=shop.labels(numbers, "more.jsonl"))

    with pytest.raises(EigenRayError, match="trained on all these labels"):
        calibrate(range(5))
    with pytest.raises(EigenRayError, match=r"Label about \d+ more"):
        calibrate(range(9))
    assert not eigen_ray.load(shop.model)(sale(99)[0]).calibrated

    labels = shop.labels(range(70), "more.jsonl")
    assert "90% certainty" in run("calibrate", shop.model, shop.docs, "--labels", labels).stderr
    extractor = eigen_ray.load(shop.model)
    usual, odd = extractor(sale(99)[0]), extractor(document("clerk bob\ntotal    700.00"))
    assert usual.calibrated
    assert usual.fields["total"].review == []
    assert "failed check: is_small" in odd.fields["total"].review
