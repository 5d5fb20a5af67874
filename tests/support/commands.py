"""Running programs as a user does."""

import json
import os
import shutil
import subprocess
import sys
import time

import pytest

COMMAND = [sys.executable, "-m", "eigen_ray.cli"]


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
