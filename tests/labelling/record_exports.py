"""Remake the exports in this folder with a real Label Studio, installed in its own environment.

    python -m tests.labelling.record_exports PATH/TO/bin/label-studio

Generated invoices go in as pre-filled tasks. The first page is corrected in the browser and the
rest through the API. Page pictures are left out of the files, for their size.
"""

import io
import json
import os
import re
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import httpx
import numpy as np
import psutil
import pypdfium2 as pdfium
from playwright.sync_api import sync_playwright

import eigen_ray
from eigen_ray.starters.samples import sample
from tests.support.commands import OFFLINE_BROWSER, answers, free_port, program, wait_until

HERE = Path(__file__).parent
TILT = 5
USER, SECRET = "tester@example.com", secrets.token_hex(16)
SILENT = {
    **dict.fromkeys(("COLLECT_ANALYTICS", "LATEST_VERSION_CHECK"), "false"),
    **dict.fromkeys(("SENTRY_DSN", "FRONTEND_SENTRY_DSN"), ""),
}


def write_documents(folder: Path) -> str:
    """Gives the long invoice's number, which the starter misses."""
    made = (sample("invoice", number) for number in count())
    long = next(each for each in made if len(each.words().pages) > 1)
    starter = eigen_ray.load("invoice")
    short = (
        e for e in made if len(e.words().pages) == 1 and all(starter(e.words()).fields.values())
    )
    chosen = {"long": long, "tilted": next(short), "typed": next(short)}
    for name in ("long", "typed"):
        (folder / f"{name}.pdf").write_bytes(chosen[name].sheet.pdf())
    page = pdfium.PdfDocument(io.BytesIO(chosen["tilted"].sheet.pdf()))[0].render(2.5).to_pil()
    page.rotate(-TILT, 3, expand=True, fillcolor="white").save(folder / "tilted.png")
    labels = [each.label(spans=False) | {"id": name} for name, each in chosen.items()]
    (HERE / "expected.jsonl").write_text("".join(f"{json.dumps(label)}\n" for label in labels))
    return labels[0]["fields"]["invoice_number"]


def corrected(task: dict) -> list[dict]:
    """The tilted page's boxes are redrawn along its text; the typed one gets a correction."""
    results, document = task["predictions"][0]["result"], task["data"]["document"]
    for result in results if document == "tilted" else ():
        value, size = (
            result["value"],
            np.array([result[f"original_{n}"] for n in ("width", "height")]),
        )
        cos, sin = np.cos(np.radians(TILT)), np.sin(np.radians(TILT))
        outer = np.array([value["width"], value["height"]]) * size
        width, height = np.linalg.solve([[cos, sin], [sin, cos]], outer)
        value |= {"width": width / size[0], "height": height / size[1], "rotation": TILT}
        value["x"] += height * sin / size[0]
    if document == "typed":
        box = next(r for r in results if r["value"].get("rectanglelabels") == ["invoice_number"])
        place = {key: held for key, held in box["value"].items() if key != "rectanglelabels"}
        typed = {"from_name": "correction", "type": "textarea", "value": place | {"text": ["A-1"]}}
        results.append(box | typed)
    return results


@contextmanager
def label_studio(command: str, folder: Path) -> Iterator[str]:
    port = free_port()
    line = [command, "start", "--no-browser", "--internal-host", "127.0.0.1", "--port", str(port)]
    line += ["--data-dir", folder, "--username", USER, "--password", SECRET]
    line += ["--user-token", SECRET, "--enable-legacy-api-token"]
    server = psutil.Popen(
        line, env=os.environ | SILENT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    try:
        wait_until(lambda: answers(f"http://127.0.0.1:{port}/health/"), 400)
        yield f"http://127.0.0.1:{port}"
    finally:
        for process in (*server.children(recursive=True), server):
            process.kill()


def submit_in_browser(url: str, project: int, words: str, number: str) -> None:
    """Draw a box around the invoice's number, and submit."""
    (read,) = json.loads(words)["pages"]
    box = next(word["box"] for word in read["words"] if word["text"] == number)
    corners = np.reshape(box, (2, 2)) / [read["width"], read["height"]]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program("chromium"), args=OFFLINE_BROWSER
        )
        page = browser.new_page(viewport={"width": 1500, "height": 1100})
        # For these, the server would call out.
        page.route(re.compile("heidi-tips"), lambda route: route.abort())
        page.goto(f"{url}/user/login/")
        page.fill("#email", USER)
        page.fill("#password", SECRET)
        page.keyboard.press("Enter")
        page.wait_for_url(lambda address: "login" not in address)
        page.goto(f"{url}/projects/{project}/data")
        page.get_by_text("long, page 1 of 2").click(timeout=120_000)
        page.locator("canvas").first.wait_for(timeout=120_000)
        page.wait_for_timeout(3000)
        page.keyboard.press("1")
        left, top, *size = page.locator("canvas").first.bounding_box().values()
        for corner, press in zip(corners, (page.mouse.down, page.mouse.up), strict=True):
            page.mouse.move(*(corner * size + [left, top]).tolist(), steps=8)
            press()
            page.wait_for_timeout(500)
        with page.expect_response(lambda r: "annotations" in r.url and r.request.method == "POST"):
            page.get_by_role("button", name="Submit").first.click()


def main(command: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        documents, tasks = Path(scratch, "documents"), Path(scratch, "tasks")
        documents.mkdir()
        number = write_documents(documents)
        eigen_ray.export_tasks("invoice", documents, tasks)
        given = json.loads((tasks / "tasks.json").read_bytes())
        with label_studio(command, Path(scratch, "server")) as url:
            client = httpx.Client(
                base_url=f"{url}/api",
                headers={"Authorization": f"Token {SECRET}"},
                event_hooks={"response": [httpx.Response.raise_for_status]},
                timeout=120,
                trust_env=False,
            )
            settings = {"title": "Invoices", "label_config": (tasks / "config.xml").read_text()}
            project = client.post("/projects/", json=settings).json()["id"]
            client.post(f"/projects/{project}/import", json=given)
            submit_in_browser(url, project, given[0]["data"]["words"], number)
            for id, task in enumerate(given[1:], 2):
                client.post(f"/tasks/{id}/annotations/", json={"result": corrected(task)})
            for form in ("JSON", "JSON_MIN"):
                export = client.get(
                    f"/projects/{project}/export", params={"exportType": form}
                ).json()
                for task in export:
                    task.get("data", task)["image"] = ""
                lines = ",\n".join(json.dumps(task, separators=(",", ":")) for task in export)
                (HERE / f"{form.lower()}.export.json").write_text(f"[{lines}]\n")


if __name__ == "__main__":
    main(sys.argv[1])
