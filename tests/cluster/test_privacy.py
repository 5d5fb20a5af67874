import os
import re
import shlex
import socket
import subprocess
import sys

import pytest

from eigen_ray.privacy import NO_TELEMETRY
from tests.support.commands import COMMAND, json_lines, program, run
from tests.support.files import encoded, picture

pytestmark = pytest.mark.slow
SERVE_ONCE = """
import sys, eigen_ray, httpx
with eigen_ray.serve(sys.argv[1]) as url, open(sys.argv[2], "rb") as scan:
    print(httpx.post(f"{url}/extract/shop", content=scan.read(), timeout=99, trust_env=False).text)
"""


def test_the_whole_job_runs_with_only_loopback_and_reaches_for_nothing_else(shop, backbone):
    namespace = [program("unshare"), "--map-root-user", "--net"]
    if subprocess.run([*namespace, "true"]).returncode:
        pytest.skip("network namespaces are not allowed here")
    scan, model, trace = (shop.folder / name for name in ("scan.png", "model", "trace"))
    scan.write_bytes(encoded(picture()))
    train = ["train", shop.type, shop.words(range(8)), scan, "--labels", shop.labels(range(4))]
    train += ["--out", model, "--method", "eigen", "--backbone", backbone, "--steps", 30]
    commands = [[program("ip"), "link", "set", "lo", "up"], [*COMMAND, *train]]
    commands.append([*COMMAND, "extract", model, scan, "--ray"])
    commands.append([sys.executable, "-c", SERVE_ONCE, model, scan])
    script = " && ".join(shlex.join(map(str, command)) for command in commands)
    tracer = [program("strace"), "-f", "--seccomp-bpf", "-qq", "-e", "connect,bind", "-o", trace]
    # The product must protect itself, without the settings that these tests run under.
    unset = {*NO_TELEMETRY, "AWS_EC2_METADATA_DISABLED"}
    environment = {name: held for name, held in os.environ.items() if name not in unset}
    result = subprocess.run(
        [*namespace, *tracer, "sh", "-c", script],
        capture_output=True,
        text=True,
        env=environment,
        timeout=900,
    )
    assert result.returncode == 0, result.stderr
    assert [record["status"] for record in json_lines(result.stdout)] == ["ok", "ok"]

    calls = re.findall(r'connect\(.*_port=htons\((\d+)\).*?"([^"]+)"', trace.read_text())
    assert len(calls) > 10
    loopback = re.compile(r"(::ffff:)?127\.|::1$")
    assert {(host, port) for port, host in calls if not loopback.match(host)} == set()


def test_a_cluster_that_is_not_there_is_reported_at_once(shop):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = "{}:{}".format(*unused.getsockname())
        result = run("extract", shop.type, shop.words([1]), "--address", address, status=2)
    assert f"Cannot join the Ray cluster at {address}" in result.stderr
