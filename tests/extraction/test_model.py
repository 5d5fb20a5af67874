import json
import shutil
from typing import get_args

import pytest

import eigen_ray
from eigen_ray import EigenRayError, RunOptions
from eigen_ray.extraction.model import Method
from tests.support.backbones import tiny_settings
from tests.support.shop import sale

pytestmark = pytest.mark.slow


def train(shop, backbone, out="model", **settings):
    eigen_ray.train(
        shop.type,
        shop.words(range(30)),
        labels=shop.labels(range(6)),
        out=shop.folder / out,
        settings=tiny_settings(backbone, **settings),
        options=RunOptions(ray=False),
    )
    return shop.folder / out


@pytest.mark.parametrize("method", get_args(Method))
def test_a_model_of_any_method_works_alone_in_another_place(shop, backbone, tmp_path, method):
    lent = shutil.copytree(backbone, tmp_path / "lent")
    moved = train(shop, str(lent), method=method).rename(tmp_path / "moved")
    shutil.rmtree(lent)
    shutil.rmtree(shop.type)
    assert {p.suffix for p in moved.rglob("*") if p.is_file()} <= {
        ".json",
        ".safetensors",
        ".onnx",
        ".py",
    }
    document, values = sale(100)
    record = eigen_ray.load(moved)(document)
    assert record.fields["date"].value == values["date"]


def test_retraining_redoes_the_records(shop, backbone):
    def done(seed):
        model = train(shop, backbone, steps=2, seed=seed)
        return eigen_ray.extract_to(
            model, shop.words([1, 2], "two.jsonl"), shop.folder / "out"
        ).done

    assert [done(seed=0), done(seed=0), done(seed=1)] == [2, 0, 2]


def test_a_folder_of_other_files_is_never_replaced(shop, backbone):
    with pytest.raises(EigenRayError, match="not a model's"):
        train(shop, backbone, out="shop", method="vote")
    assert (shop.type / "type.yaml").exists()
    (shop.folder / "repository/.git").mkdir(parents=True)
    with pytest.raises(EigenRayError, match="not a model's"):
        train(shop, backbone, out="repository", method="vote")


def test_a_damaged_or_newer_model_says_so(shop, backbone):
    model = train(shop, backbone, method="cage")
    (model / "aggregator.safetensors").write_bytes(b"half")
    with pytest.raises(EigenRayError, match="missing or damaged"):
        eigen_ray.load(model)
    (model / "model.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(EigenRayError, match="newer eigen-ray"):
        eigen_ray.load(model)
