import os
import signal
import subprocess

import httpx
import psutil
import pytest

from tests.support.commands import COMMAND, answers, free_port, processes_titled, run, wait_until
from tests.support.files import pdf

pytestmark = pytest.mark.slow
KEY = "0123456789abcdef"


def test_with_a_key_and_from_zero_replicas(shop):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    arguments = ["serve", shop.type, "--port", port, "--min-replicas", 0, "--downscale-delay", 2]
    server = subprocess.Popen(
        [*COMMAND, *map(str, arguments)], env=os.environ | {"EIGEN_RAY_API_KEY": KEY}
    )

    def replicas():
        return len(processes_titled("extracting-shop", server.pid))

    try:
        wait_until(lambda: answers(f"{url}/health"))
        assert replicas() == 0
        with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
            for headers in ({}, {"Authorization": "Bearer wrong"}):
                assert (
                    client.post("/extract/shop", content=pdf(), headers=headers).status_code == 401
                )
                assert client.get("/metrics", headers=headers).status_code == 401
            record = client.post("/extract/shop", content=pdf(), headers={"X-API-Key": KEY}).json()
        assert record["fields"]["total"]["value"] == "19.08"
        assert "Choose another --port" in run(*arguments, status=2).stderr
        wait_until(lambda: replicas() == 0)
    finally:
        started = psutil.Process(server.pid).children(recursive=True)
        server.send_signal(signal.SIGINT)
        server.wait(90)
    assert server.returncode == 0
    assert not psutil.wait_procs(started, timeout=20)[1]


def test_another_address_needs_a_key(shop, monkeypatch):
    monkeypatch.delenv("EIGEN_RAY_API_KEY", raising=False)
    assert "needs a key" in run("serve", shop.type, "--host", "0.0.0.0", status=2).stderr
