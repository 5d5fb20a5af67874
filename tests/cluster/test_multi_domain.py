import json
import subprocess
import sys
from pathlib import Path

import pytest

import eigen_ray
from eigen_ray import RunOptions
from eigen_ray.cluster.session import ray_session
from tests.support.backbones import tiny_settings
from tests.support.shop import sale

pytestmark = pytest.mark.slow
JOB = Path(__file__).parents[2] / "jobs/multi_domain.py"


def test_the_job_gives_a_working_model_for_each_target(shop):
    source = shop.source(range(30))
    targets = [shop.source(range(at, at + 4), name) for at, name in ((40, "east"), (50, "west"))]
    options = ["--out", shop.folder / "models", "--method", "scorer", "--steps", "60"]
    subprocess.run([sys.executable, JOB, *targets, "--source", source, *options], check=True)
    page, values = sale(100)
    for name in ("east", "west"):
        fields = eigen_ray.load(shop.folder / "models" / name)(page).fields
        assert (fields[name].value, fields["total"].value) == (values["clerk"], values["total"])
        card = json.loads((shop.folder / "models" / name / "model.json").read_text())
        assert card["training"]["sources"] == [{"type": "source", "labelled": 30}]


def test_the_shared_stage_runs_once_and_the_targets_side_by_side(shop, backbone):
    targets = [shop.source(range(at, at + 4), name) for at, name in ((40, "east"), (50, "west"))]
    steps, running = [], []

    def watch(stage, done, total):
        steps.append((stage, done))
        if stage == "Training" and done % 50 == 1:
            running.append(len(list(shop.folder.glob("models.work/checkpoints/*/"))))

    with ray_session():
        eigen_ray.train_many(
            targets,
            out=shop.folder / "models",
            settings=tiny_settings(backbone, shared_steps=4, steps=200, checkpoint_every=100),
            workers=1,
            options=RunOptions(progress=watch),
        )
    assert [done for stage, done in steps if stage == "Training on all types"] == [0, 1, 2, 3, 4]
    assert (max(running), steps[-1]) == (2, ("Training", 400))
