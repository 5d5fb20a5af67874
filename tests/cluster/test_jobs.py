"""Jobs sent through the Jobs API to a head, a CPU node and a node that declares a GPU."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
import yaml

import eigen_ray
from eigen_ray.cluster.session import no_cloud_probe, private_environment, ray_session
from tests.support.commands import COMMAND, answers, free_port, program, run, wait_until
from tests.support.files import encoded, pdf, picture

pytestmark = pytest.mark.slow
SERVE_CONFIGURATION = Path(__file__).parents[2] / "deployments" / "serve.yaml"

# Rules are loaded wherever documents are read or learnt from.
NOTE_THE_NODE = """
import psutil
line = [psutil.Process(), *psutil.Process().parents()]
actors = [p.cmdline()[0] for p in line if p.cmdline()[0].startswith("ray::")]
raylets = [p.pid for p in line if p.name() == "raylet"]
with open({log!r}, "a") as log:
    print(*raylets[:1], *actors[:1], file=log)
"""


@pytest.fixture(scope="module")
def cluster():
    from ray.cluster_utils import Cluster

    with private_environment() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_TMPDIR", str(folder))
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        port = free_port()
        with no_cloud_probe(folder):
            head = {"num_cpus": 0, "include_dashboard": True, "dashboard_port": port}
            nodes = Cluster(initialize_head=True, head_node_args=head)
        try:
            nodes.cpu = nodes.add_node(num_cpus=1, memory=2e9)
            nodes.gpu = nodes.add_node(num_cpus=2, num_gpus=1, memory=4e9)
            nodes.submit = "submit", "--address", f"http://127.0.0.1:{port}"
            yield nodes
        finally:
            nodes.shutdown()


def test_reading_goes_to_cpu_nodes_training_to_gpu_nodes_and_the_status_comes_back(
    shop, cluster, backbone
):
    log, scans = shop.folder / "nodes", shop.folder / "my scans; $x"
    shop.add_rules(NOTE_THE_NODE.format(log=str(log)))
    scans.mkdir()
    (scans / "scan.png").write_bytes(encoded(picture()))
    shop.words(range(8)), shop.labels(range(5))
    train = ["train", "shop", "words.jsonl", scans.name]
    train += ["--labels", "labels.jsonl", "--out", "model"]
    train += ["--method", "eigen", "--backbone", backbone, "--learning-rate", 2e-3, "--steps", 60]
    assert "9 done" in run(*cluster.submit, *train, "--no-learn-rules", cwd=shop.folder).stderr

    def nodes(actor):
        pids = {int(line.split()[0]) for line in log.read_text().splitlines() if actor in line}
        raylets = {
            n: getattr(cluster, n).all_processes["raylet"][0].process.pid for n in ("cpu", "gpu")
        }
        return [name for name, pid in raylets.items() if pid in pids]

    assert (nodes("MapWorker"), nodes("RayTrainWorker")) == (["cpu"], ["gpu"])

    (scans / "empty.png").touch()
    extract = "extract", "model", scans.name, "words.jsonl", "--out", "records"
    assert "1 empty" in run(*cluster.submit, *extract, cwd=shop.folder, status=1).stderr
    records = {record.id: record for record in eigen_ray.load_records(shop.folder / "records")}
    assert (len(records), records["s000"].fields["date"].value[:7]) == (10, "2024-03")
    assert not list(shop.folder.glob(".*"))


def test_the_type_travels_but_documents_on_the_submitters_own_disk_are_refused(shop, cluster):
    namespace = [program("unshare"), "--map-root-user", "--mount"]
    if subprocess.run([*namespace, "true"]).returncode:
        pytest.skip("mount namespaces are not allowed here")
    words, own = shop.words([1]), shop.folder / "own"
    own.mkdir()

    def submit(documents, out):
        lines = [["mount", "-t", "tmpfs", "none", own], ["cp", "-r", shop.type, words, own]]
        lines.append([*COMMAND, *cluster.submit, "extract", own / "shop", documents, "--out", out])
        script = " && ".join(shlex.join(map(str, line)) for line in lines)
        return subprocess.run(
            [*namespace, "sh", "-c", script], capture_output=True, text=True, timeout=300
        )

    for documents, out in ((own / words.name, shop.folder / "out"), (words, own / "out")):
        refused = submit(documents, out)
        assert (refused.returncode, f"cannot see {own}" in refused.stderr) == (2, True)
        assert not list(shop.folder.glob("**/out*"))
    assert submit(words, shop.folder / "out").returncode == 0
    assert next(eigen_ray.load_records(shop.folder / "out")).fields["total"]


def test_a_wrong_token_and_records_bound_for_the_log_are_refused(shop, cluster):
    extract = *cluster.submit, "extract", shop.type, shop.words([1])
    assert "Give --out" in run(*extract, status=2).stderr
    stranger = os.environ | {"RAY_AUTH_TOKEN": "wrong"}
    refused = run(*extract, "--out", shop.folder / "out", env=stranger, status=2)
    assert "RAY_AUTH_TOKEN" in refused.stderr


def test_the_serve_configuration_deploys(cluster, tmp_path):
    config, port = yaml.safe_load(SERVE_CONFIGURATION.read_text()), free_port()
    config["http_options"]["port"] = port
    config["applications"][0]["args"] |= {"models": ["receipt"], "max_readers": 1}
    (tmp_path / "serve.yaml").write_text(yaml.safe_dump(config))
    dashboard = "--address", cluster.submit[-1]
    # GPU nodes are left free, and the one CPU node has no room for both OCR and a type.
    node = cluster.add_node(num_cpus=1, memory=2e9)
    try:
        subprocess.run(["serve", "deploy", tmp_path / "serve.yaml", *dashboard], check=True)
        wait_until(lambda: answers(f"http://127.0.0.1:{port}/health"))
        url = f"http://127.0.0.1:{port}/extract/receipt"
        record = httpx.post(url, content=pdf(), timeout=120, trust_env=False).json()
        assert record["fields"]["total"]["value"] == "19.08"
    finally:
        subprocess.run(["serve", "shutdown", "--yes", *dashboard], check=True)
        cluster.remove_node(node)


def test_work_is_sized_to_what_the_autoscaler_could_start(cluster):
    import ray
    from ray.core.generated.autoscaler_pb2 import ClusterConfig

    from eigen_ray.cluster.resources import cpu_actor_count, training_workers

    groups = [
        {"resources": {"CPU": 16}, "max_count": 20},
        {"resources": {"GPU": 1, "CPU": 4}, "max_count": 4},
    ]
    with ray_session(cluster.address):
        config = ClusterConfig(node_group_configs=groups).SerializeToString()
        ray._private.worker.global_worker.gcs_client.report_cluster_config(config)
        assert (cpu_actor_count(), cpu_actor_count(alive=True)) == (320, 1)
        assert [training_workers(wanted).count for wanted in (None, 4)] == [1, 4]
