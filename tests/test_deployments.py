"""The deployment files fit Ray's own schemas, and open nothing that they need not."""

import re
import shlex
import socket
import ssl
import subprocess
from pathlib import Path

import httpx
import pytest
import yaml
from typer.main import get_command

from eigen_ray import ServingSettings
from eigen_ray.cli.commands import app
from tests.support.commands import free_port, program, wait_until

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[1]
RAY = re.search(r"(?m)^ray==(\S+)", (ROOT / "constraints.txt").read_text())[1]


def read(name):
    return yaml.safe_load((ROOT / name).read_text())


def parse(line):
    _, name, *arguments = line
    return get_command(app).commands[name].make_context(name, arguments).params


def test_the_cluster_has_a_token_its_own_commands_and_no_open_dashboard(monkeypatch):
    from ray.autoscaler._private.util import prepare_config, validate_config

    monkeypatch.chdir(ROOT)
    config = prepare_config(read("cluster.yaml"))
    validate_config(config)
    assert config["auth_mode"] == "token"
    assert not re.search(r"0\.0\.0\.0|nightly|latest/ray", str(config))
    assert all(Path(local).exists() for local in config["file_mounts"].values())


@pytest.mark.parametrize("name", ["serve.yaml", "ray-service.yaml"])
def test_serve_configurations(name):
    from ray._common.utils import import_attr
    from ray.serve.schema import ServeDeploySchema

    given = read(f"deployments/{name}")
    given = yaml.safe_load(given["spec"]["serveConfigV2"]) if "spec" in given else given
    config = ServeDeploySchema.model_validate(given)
    (application,) = config.applications
    assert callable(import_attr(application.import_path))
    settings = ServingSettings(**{k: v for k, v in application.args.items() if k != "models"})
    assert settings.host == config.http_options.host


@pytest.mark.parametrize("name", ["ray-service.yaml", "ray-job.yaml"])
def test_kuberay_clusters_autoscale_as_ray_reads_them(name):
    from ray.autoscaler._private.kuberay.autoscaling_config import (
        _derive_autoscaling_config_from_ray_cr,
    )

    spec = read(f"deployments/{name}")["spec"]
    cluster = spec.get("rayClusterConfig") or spec["rayClusterSpec"]
    resource = {"metadata": {"name": "x", "namespace": "x"}, "spec": cluster}
    groups = _derive_autoscaling_config_from_ray_cr(resource)["available_node_types"]
    assert [name for name, group in groups.items() if group["resources"].get("CPU")] == ["cpu"]
    assert (cluster["rayVersion"], cluster["authOptions"]) == (RAY, {"mode": "token"})


def test_the_commands_in_the_job_and_the_image_parse():
    assert parse(shlex.split(read("deployments/ray-job.yaml")["spec"]["entrypoint"]))["ray"]
    docker = (ROOT / "deployments/Dockerfile").read_text()
    assert parse(yaml.safe_load(re.search("CMD (.*)", docker)[1]))["host"] == "0.0.0.0"
    copied = [name for line in re.findall("COPY (.*)", docker) for name in line.split()[:-1]]
    assert all((ROOT / name).exists() for name in copied)


def test_nginx_refuses_a_large_upload_before_the_server_sees_it(tmp_path):
    key, certificate, port = tmp_path / "key.pem", tmp_path / "certificate.pem", free_port()
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=x -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [program("openssl"), *request.split(), "-keyout", key, "-out", certificate],
        check=True,
        capture_output=True,
    )
    site = (
        (ROOT / "deployments/nginx.conf").read_text().replace("/etc/ssl/eigen-ray", str(tmp_path))
    )
    site = site.replace(" 443 ", f" 127.0.0.1:{port} ").replace(":8000", f":{free_port()}")
    folders = "".join(
        f"{kind}_temp_path {tmp_path};"
        for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; pid {tmp_path}/pid; events {{}} http {{ access_log off; {folders} {site} }}"
    )
    nginx = subprocess.Popen([program("nginx"), "-e", "stderr", "-c", tmp_path / "nginx.conf"])
    try:
        wait_until(lambda: socket.socket().connect_ex(("127.0.0.1", port)) == 0, 10)
        with httpx.Client(
            verify=ssl.create_default_context(cafile=certificate), trust_env=False
        ) as client:
            url = f"https://127.0.0.1:{port}/extract/x"
            statuses = [
                client.post(url, content=bytes(size)).status_code for size in (9, 27_000_000)
            ]
    finally:
        nginx.terminate()
        nginx.wait()
    assert statuses == [502, 413]
