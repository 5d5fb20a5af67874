"""Jobs on a cluster of several nodes, with parts of it killed in mid-run."""

import subprocess
from contextlib import suppress

import psutil
import pyarrow.dataset
import pytest

import eigen_ray
from eigen_ray import RunOptions
from eigen_ray.cluster.session import no_cloud_probe, private_environment
from tests.support.backbones import tiny_settings
from tests.support.commands import COMMAND, json_lines, run, wait_until
from tests.support.shop import sale

pytestmark = pytest.mark.slow
COUNT = 160
NODE = {"num_cpus": 1, "memory": 2e9}


@pytest.fixture(scope="module")
def cluster():
    from ray.cluster_utils import Cluster

    with private_environment() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_TMPDIR", str(folder))
        with no_cloud_probe(folder):
            head = {"num_cpus": 0, "include_dashboard": False}
            nodes = Cluster(initialize_head=True, head_node_args=head)
        try:
            for _ in range(2):
                nodes.add_node(**NODE)
            yield nodes
        finally:
            nodes.shutdown()


class Job:
    """An extraction that a slow rule draws out, and that notes each document it begins."""

    def __init__(self, shop, cluster):
        self.out, self._log = shop.folder / "out", shop.folder / "begun"
        words = shop.words(range(COUNT))
        self.undisturbed = list(eigen_ray.extract(shop.type, words, options=RunOptions(ray=False)))
        self._log.touch()
        shop.add_rules(f"""
import os, time
@votes_for("total")
def slow(page):
    with open({str(self._log)!r}, "a") as log:
        print(os.getppid(), file=log)
    time.sleep(0.15)
    return ~page.words
""")
        self.arguments = (
            "extract",
            shop.type,
            words,
            "--out",
            self.out,
            "--address",
            cluster.address,
        )
        self.driver = subprocess.Popen(
            [*COMMAND, *map(str, self.arguments)], stderr=subprocess.PIPE, text=True
        )

    def actors(self):
        """The actor's process id for each document begun so far."""
        return [int(pid) for pid in self._log.read_text().split()]

    def wait_for_both_nodes(self):
        wait_until(lambda: len(set(self.actors())) == 2 and len(self.actors()) > 20)
        assert len(self.actors()) < COUNT

    def check_recovery(self):
        _, messages = self.driver.communicate(timeout=300)
        assert self.driver.returncode == 0, messages
        assert "A Ray worker was lost" in messages
        assert f"0 done, {COUNT} skipped" in run(*self.arguments).stderr
        self.check_records()

    def check_records(self):
        assert pyarrow.dataset.dataset(self.out).count_rows() == COUNT
        assert sorted(eigen_ray.load_records(self.out), key=lambda r: r.id) == self.undisturbed


@pytest.fixture
def job(shop, cluster):
    job = Job(shop, cluster)
    yield job
    job.driver.kill()
    job.driver.communicate()


def test_training_spans_the_nodes_of_the_cluster_in_ray_address(
    shop, cluster, backbone, monkeypatch
):
    monkeypatch.setenv("RAY_ADDRESS", cluster.address)
    words, model = shop.words(range(12)), shop.folder / "model"
    command = "train", shop.type, words, "--labels", shop.labels(range(6)), "--out", model
    command += "--method", "eigen", "--backbone", backbone, "--learning-rate", 2e-3, "--steps", 80
    assert "the cluster has 2 CPUs" in run(*command, "--workers", 3, status=2).stderr
    run(*command, "--workers", 2)
    document, values = sale(100)
    assert eigen_ray.load(model)(document).fields["date"].value == values["date"]


def test_an_actor_is_killed(job):
    job.wait_for_both_nodes()
    psutil.Process(job.actors()[-1]).kill()
    job.check_recovery()


def test_the_driver_is_killed(job):
    wait_until(lambda: any(job.out.glob("part-*")))
    job.driver.kill()
    job.driver.wait()
    kept = pyarrow.dataset.dataset(job.out).count_rows()
    assert 0 < kept < COUNT
    assert f"{COUNT - kept} done, {kept} skipped" in run(*job.arguments).stderr
    job.check_records()


def test_a_node_is_killed_and_never_comes_back(job, cluster):
    job.wait_for_both_nodes()
    node = next(iter(cluster.worker_nodes))
    raylet = psutil.Process(node.all_processes["raylet"][0].process.pid)
    processes = raylet.children(recursive=True)
    cluster.remove_node(node, allow_graceful=False)
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    job.check_recovery()


def test_the_tagger_runs_in_a_gpu_actor_where_a_node_declares_one(shop, cluster, backbone):
    log, model, words = shop.folder / "devices", shop.folder / "model", shop.words(range(8))
    shop.add_rules(
        f"import os\nwith open({str(log)!r}, 'a') as log:\n"
        "    print(os.environ.get('CUDA_VISIBLE_DEVICES'), file=log)"
    )
    settings, options = tiny_settings(backbone, steps=30), RunOptions(ray=False)
    labels = shop.labels(range(4))
    eigen_ray.train(shop.type, words, labels=labels, out=model, settings=settings, options=options)
    expected = [record.to_dict() for record in eigen_ray.extract(model, words)]
    assert "0" not in log.read_text().split()

    node = cluster.add_node(num_cpus=0, num_gpus=1)
    try:
        records = json_lines(run("extract", model, words, "--address", cluster.address).stdout)
    finally:
        cluster.remove_node(node)
    assert log.read_text().split()[-1] == "0"
    assert [r["fields"]["date"]["value"] for r in records] == [
        r["fields"]["date"]["value"] for r in expected
    ]
