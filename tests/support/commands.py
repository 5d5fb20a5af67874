"""Running programs as a user does."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time

import httpx
import psutil
import pytest

COMMAND = [sys.executable, "-m", "eigen_ray.cli"]
OFFLINE_BROWSER = [
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def run(*arguments, status=0, **options):
    result = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=900, **options
    )
    assert result.returncode == status, result.stderr
    assert "Traceback" not in result.stderr
    return result


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def program(name):
    path = shutil.which(name)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path


def wait_until(condition, seconds=180):
    end = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < end, "waited in vain"
        time.sleep(0.05)
    return result


def processes_titled(title, parent=None):
    """Among those that a process started, and this one by default."""
    own = psutil.Process(parent).children(recursive=True)
    titles = (p.as_dict(["cmdline"])["cmdline"] if p.is_running() else None for p in own)
    return [p for p, words in zip(own, titles, strict=True) if title in " ".join(words or [])]


def answers(url):
    try:
        return httpx.get(url, trust_env=False).status_code == 200
    except httpx.TransportError:
        return False


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]
