import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import httpx
import pytest

import eigen_ray
from eigen_ray import Limits, RunOptions, ServingSettings, TrainingSettings
from eigen_ray.reading.wordfile import format_words
from tests.support.commands import free_port
from tests.support.shop import RULES, SCHEMA, Shop, sale

HAZARDS = """
import os, time

@votes_for("total")
def hazards(page):
    words = page.words.texts
    if "crash" in words:
        os._exit(1)
    if "raise" in words:
        raise ValueError(words)
    time.sleep(0.1 * words.count("dawdle") + 99 * words.count("hang"))
    return ~page.words
"""


class Server:
    """Serves a trained `shop`, and a type `slow` whose rule obeys words in the document."""

    def __init__(self, folder):
        self.shop, self.slow = Shop(folder), folder / "slow"
        self.model = self.train("model", "clues")
        self.slow.mkdir()
        (self.slow / "type.yaml").write_text(SCHEMA.replace("shop", "slow"))
        (self.slow / "rules.py").write_text(RULES + HAZARDS)

    def train(self, name, method):
        words, labels, out = (
            self.shop.words(range(9)),
            self.shop.labels(range(6)),
            self.shop.folder / name,
        )
        settings, options = TrainingSettings(method=method), RunOptions(ray=False)
        eigen_ray.train(
            self.shop.type, words, labels=labels, out=out, settings=settings, options=options
        )
        return out

    def post(self, type, data, name="upload.jsonl", **options):
        data = data if isinstance(data, bytes) else format_words(data).encode()
        return self.client.post(f"/extract/{type}", files={"file": (name, data)}, **options)

    @contextmanager
    def under_load(self, type, clients, extra=lambda document: document):
        """Every request must get its own document's total. Gives the versions that answered."""
        done, versions, end = Event(), [], time.monotonic() + 150

        def ask(client):
            for number in range(client, 10**5, clients):
                if done.is_set() or time.monotonic() > end:
                    break
                document, values = sale(number)
                response = self.post(type, extra(document))
                assert response.status_code == 200, response.text
                record = response.json()
                assert (record["id"], record["fields"]["total"]["value"]) == (
                    document.id,
                    values["total"],
                )
                versions.append(response.headers["x-model-version"])
                time.sleep(0.05)

        with ThreadPoolExecutor(clients) as threads:
            results = threads.map(ask, range(clients))
            try:
                yield versions
            finally:
                done.set()
            list(results)


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("served"))
    settings = ServingSettings(
        port=free_port(),
        max_replicas=2,
        max_readers=1,
        upscale_delay=1,
        downscale_delay=4,
        queue=12,
        timeout=20,
        limits=Limits(megabytes=1, pages=5, deadline=8),
    )
    with (
        eigen_ray.serve(server.model, server.slow, settings=settings) as url,
        httpx.Client(base_url=url, timeout=60, trust_env=False) as server.client,
    ):
        yield server
