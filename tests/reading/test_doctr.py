import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import eigen_ray
from eigen_ray import EigenRayError, Limits, OcrSettings, TrainingSettings
from eigen_ray.reading.reader import Reader
from tests.support import doctr_weights
from tests.support.files import WORDS, encoded, picture

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    return doctr_weights.fit_weights(tmp_path_factory.mktemp("doctr") / "weights")


def test_the_real_predictor_reads_the_page_that_its_weights_were_fitted_to(weights):
    image, boxes = doctr_weights.page()
    (page,) = Reader(OcrSettings(engine="doctr", weights=weights), Limits())(encoded(image))
    assert list(page.texts) == list(doctr_weights.WORDS)
    np.testing.assert_allclose(page.boxes * doctr_weights.SIDE, boxes, atol=6)


def test_a_model_carries_its_ocr_engine_and_weights(weights, tmp_path):
    scan, labels, model = tmp_path / "a.png", tmp_path / "labels.jsonl", tmp_path / "model"
    doctr_weights.page()[0].save(scan)
    labels.write_text(json.dumps({"id": "a", "fields": {"total": "9.50"}}))
    lent = shutil.copytree(weights, tmp_path / "lent")
    ocr, settings = OcrSettings(engine="doctr", weights=lent), TrainingSettings(method="vote")
    eigen_ray.train("receipt", scan, labels=labels, out=model, ocr=ocr, settings=settings)
    shutil.rmtree(lent)

    stored = eigen_ray.load(model.rename(tmp_path / "moved")).model.ocr
    assert {path.suffix for path in stored.weights.iterdir()} == {".json", ".safetensors"}
    (document,) = eigen_ray.read(scan, ocr=stored)
    assert (stored.engine, document.pages[0].texts) == ("doctr", ("TOTAL", "9.50"))


def test_weights_of_another_architecture_are_refused(weights, tmp_path):
    folder = shutil.copytree(weights, tmp_path / "weights")
    (folder / "doctr.json").unlink()
    with pytest.raises(EigenRayError, match=r"detection weights .* architecture in doctr\.json"):
        OcrSettings(engine="doctr", weights=folder).load()


def published_weights_are_at_hand():
    cache = Path(os.environ.get("DOCTR_CACHE_DIR", "~/.cache/doctr")).expanduser() / "models"
    cached = all(any(cache.glob(f"{name}*")) for name in ("fast_base", "crnn_vgg16_bn"))
    return cached or os.environ.get("EIGEN_RAY_TEST_DOWNLOADS") == "1"


@pytest.mark.skipif(
    not published_weights_are_at_hand(),
    reason="docTR's weights are not cached; EIGEN_RAY_TEST_DOWNLOADS=1 lets it fetch them",
)
def test_the_published_weights_read_a_receipt():
    (page,) = Reader(OcrSettings(engine="doctr"), Limits())(encoded(picture(size=32)))
    assert list(page.texts) == WORDS
