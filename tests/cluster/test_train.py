from contextlib import suppress

import psutil
import pytest
import torch
from safetensors.torch import load_file

import eigen_ray
from eigen_ray import EigenRayError, RunOptions
from eigen_ray.cluster.session import ray_session
from tests.support.backbones import tiny_settings

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", autouse=True)
def private_ray():
    with ray_session():
        yield


def train(shop, settings, name, workers=1, sources=(), **options):
    out = shop.folder / name
    eigen_ray.train(
        shop.type,
        shop.words(range(20)),
        labels=shop.labels(range(5)),
        out=out,
        sources=sources,
        settings=settings,
        workers=workers,
        options=RunOptions(**options),
    )
    return {n: w for path in out.rglob("*.safetensors") for n, w in load_file(path).items()}


def distance(first, second, names):
    return float(torch.cat([(first[name] - second[name]).ravel() for name in names]).norm())


def test_two_workers_give_the_update_that_one_does(shop, backbone):
    # Three windows a step, so the workers hold unequal numbers of words.
    settings = tiny_settings(backbone, steps=4)
    one, two = train(shop, settings, "one"), train(shop, settings, "two", workers=2)
    idle = train(shop, settings.model_copy(update={"steps": 1}), "idle", ray=False)
    # Adam turns rounding noise into a step where the true gradient is zero, as a key's bias has.
    tagger = [name for name in one if "layer" in name and "key.bias" not in name]
    for names in (tagger, ["weight", "bias"], ["theta", "prior_logits"]):
        assert distance(one, two, names) < 0.01 * distance(one, idle, names)


def test_an_interrupted_run_resumes_from_its_checkpoint(shop, backbone):
    settings, steps = tiny_settings(backbone, steps=400, checkpoint_every=100), []

    def kill_once(stage, done, total):
        if stage == "Training":
            steps.append(done)
        if stage == "Training" and done == 250 and steps.count(250) == 1:
            for child in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    if child.cmdline()[:1] and child.cmdline()[0].startswith("ray::RayTrainWorker"):
                        child.kill()

    resumed = train(shop, settings, "resumed", progress=kill_once)
    assert (steps.count(100), steps.count(250), steps[-1]) == (1, 2, 400)
    unbroken = train(shop, settings, "unbroken")
    torch.testing.assert_close(resumed, unbroken)
    assert not list(shop.folder.glob("*.work/checkpoints/*"))


def test_more_workers_than_the_cluster_has_fails_at_once(shop, backbone):
    with pytest.raises(
        EigenRayError, match=r"asks for 999 workers, and the cluster has \d+ [CG]PUs"
    ):
        train(shop, tiny_settings(backbone), "model", workers=999)


def test_an_error_in_a_rule_comes_back_from_ray_as_it_is(shop, backbone):
    shop.add_rules('@votes_for("total")\ndef broken(page): return 1 / 0')
    with pytest.raises(EigenRayError, match=r"^rule failed: 'broken' on page 1 of 's\d+'[^\n]*$"):
        train(shop, tiny_settings(backbone), "model")


def test_an_error_in_a_training_worker_comes_back_as_it_is(shop, backbone):
    with pytest.raises(EigenRayError, match=r"^Training diverged"):
        train(shop, tiny_settings(backbone, learning_rate=1e30), "model")
    assert not (shop.folder / "model").exists()


@pytest.mark.parametrize("method", ["scorer", "eigen"])
def test_two_workers_share_a_stage_over_two_types_as_one_does(shop, backbone, method):
    settings, sources = (
        tiny_settings(backbone, method=method, steps=4),
        [shop.source(range(30, 40))],
    )
    one = train(shop, settings, "one", sources=sources, ray=False)
    two = train(shop, settings, "two", sources=sources, workers=2)
    alone = train(shop, settings, "alone", ray=False)
    names = ["projection.weight", "field_embeddings"] if method == "scorer" else ["weight", "bias"]
    assert distance(one, two, names) < 0.02 * distance(one, alone, names)
