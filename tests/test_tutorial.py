"""The tutorial's commands, run as printed, with the samples' own labels in place of a person."""

import csv
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.commands import answers, free_port, json_lines, program, wait_until

TUTORIAL = Path(__file__).parents[1] / "docs" / "tutorial.md"
FIELDS = ["invoice_number", "invoice_date", "total"]


def label(ids, sheet, truth):
    with Path(sheet).open("w", newline="") as file:
        rows = (
            [id, *(truth[Path(id).stem][name] or "-" for name in FIELDS)]
            for id in Path(ids).read_text().split()
        )
        csv.writer(file).writerows([["file", *FIELDS], *rows])


def shell(script):
    result = subprocess.run(["sh", "-ec", script], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.slow
def test_from_a_folder_of_pdfs_to_an_endpoint(tmp_path, monkeypatch):
    program("curl")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    port = str(free_port())
    text = TUTORIAL.read_text().replace("8000", port)
    # The same sample on every run.
    text = text.replace("shuf", f"shuf --random-source={TUTORIAL.with_name('overlay.png')}")
    (_, samples), *blocks, (_, serve), (_, ask) = re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL)

    shell(samples)
    truth = {e["id"]: e["fields"] for e in json_lines(Path("train.labels.jsonl").read_text())}
    for language, block in blocks:
        if language == "sh":
            shell(block)
        elif language == "csv":
            label("picked.txt", "labels.csv", truth)
        else:
            Path("bill", {"yaml": "type.yaml", "python": "rules.py"}[language]).write_text(block)
        if "> more.txt" in block:
            label("more.txt", "more.csv", truth)
    assert all(Path(name).stat().st_size for name in ("rules.html", "scores.html", "records.xlsx"))

    server = subprocess.Popen(serve.split())
    try:
        wait_until(lambda: answers(f"http://127.0.0.1:{port}/health"))
        record = json.loads(shell(ask))
    finally:
        server.send_signal(signal.SIGINT)
        server.wait(90)
    assert record["calibrated"]
    assert record["fields"]["total"]["value"] == truth[record["id"]]["total"]
