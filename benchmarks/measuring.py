"""Running the command as users do, and watching its memory."""

import subprocess
import sys
from contextlib import suppress

import psutil

_INTERVAL = 3  # Seconds. Summing shared pages fairly is slow enough to disturb a timing.


def run_command(*arguments: object) -> tuple[str, int]:
    """Its standard output, and the peak bytes held by it and all its descendants, Ray's too."""
    command = [sys.executable, "-m", "eigen_ray.cli", *map(str, arguments)]
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while True:
            try:
                output, _ = process.communicate(timeout=_INTERVAL)
                break
            except subprocess.TimeoutExpired:
                peak = max(peak, memory_of(psutil.Process(process.pid)))
    if process.returncode:
        sys.exit(f"eigen-ray {arguments[0]} ended with status {process.returncode}.")
    return output, peak


def memory_of(root: psutil.Process) -> int:
    total = 0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total
