import numpy as np
import pytest

from eigen_ray.extraction.model import QUICK_TAGGER, TAGGER
from eigen_ray.extraction.proposers import load_tagger
from eigen_ray.layout import Layout
from eigen_ray.models.quick_tagger import QuickTagger
from eigen_ray.models.tagger import Tagger
from eigen_ray.training import quantising
from eigen_ray.training.loop import Trainer, Worker
from tests.support.backbones import tiny_settings
from tests.support.pages import typeset
from tests.support.shop import sale

pytestmark = pytest.mark.slow

PAGES = [Layout(sale(number)[0].pages[0]) for number in range(100, 112)]


def test_the_quick_form_tags_as_the_full_one_and_is_dropped_if_it_does_not(
    shop, backbone, tmp_path, monkeypatch
):
    trainer = Trainer(shop.stage(tiny_settings(backbone, steps=80)), Worker())
    trainer.run()
    trainer.export(tmp_path)
    quantising.add_quick_form(tmp_path, PAGES)
    quick, full = load_tagger(tmp_path), Tagger.load(tmp_path / TAGGER)
    assert isinstance(quick, QuickTagger)

    pages = [*PAGES, Layout(typeset("\n".join(["total   4.20"] * 300)))]
    together = quick.predict(pages)
    for page, (classes, _), (exact, _) in zip(pages, together, full.predict(pages), strict=True):
        np.testing.assert_allclose(classes, exact, atol=0.1)
        np.testing.assert_array_equal(classes, quick.predict([page])[0][0])
    assert b"site-packages" not in (tmp_path / QUICK_TAGGER).read_bytes()

    monkeypatch.setattr(quantising, "LEAST_AGREEMENT", 1.01)
    quantising.add_quick_form(tmp_path, PAGES)
    assert isinstance(load_tagger(tmp_path), Tagger)
