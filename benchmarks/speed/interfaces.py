"""The same work through the command line, Ray and HTTP. Commands include their start-up."""

import asyncio
import os
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path

import httpx
import numpy as np
import psutil

import eigen_ray
from benchmarks.accuracy import TYPES
from benchmarks.measuring import memory_of, run_command
from benchmarks.speed.bench import Bench, Timing, read_file
from eigen_ray.graphs import thread_count
from eigen_ray.reading.wordfile import format_words
from eigen_ray.record import Record

_CLIENTS, _FLOOD = (1, 4, 32), 200
_PORT = 8741
_load_once = cache(eigen_ray.load)


def commands(bench: Bench) -> Iterator[Timing]:
    sroie, ads = bench.data / "sroie", bench.data / "ad-buys"
    receipts, orders = bench.model("sroie"), bench.model("ad-buys")
    train = TYPES / "sroie", sroie / "train.words.jsonl", "--labels", bench.drawn("sroie")
    dev = receipts, sroie / "dev.words.jsonl", "--labels", sroie / "dev.labels.jsonl"
    pdfs, words, scored = (
        len(bench.files("ad-buys", "train")),
        len(bench.labels("sroie", "train")),
        len(bench.labels("sroie")),
    )
    with tempfile.TemporaryDirectory() as scratch:
        out = (Path(scratch, str(number)) for number in range(99))
        for work, count, line in (
            ("`--help`", 1, ["--help"]),
            ("`extract`, a PDF", 1, ["extract", orders, bench.files("ad-buys")[0]]),
            ("`extract`, an image", 1, ["extract", receipts, bench.files("sroie")[0]]),
            ("`read`, PDFs", pdfs, ["read", ads / "train.files", "--out", next(out)]),
            ("`extract`, PDFs", pdfs, ["extract", orders, ads / "train.files", "--out", next(out)]),
            ("`extract`, words", words, ["extract", receipts, train[1], "--out", next(out)]),
            ("`rules --report`, words", words, ["rules", *train, "--report", next(out)]),
            ("`train`, words", words, ["train", *train, "--out", next(out)]),
            ("`evaluate`, words", scored, ["evaluate", *dev]),
            ("`evaluate --report`, words", scored, ["evaluate", *dev, "--report", next(out)]),
        ):
            yield _command(work, "Command line", count, *line)


def batch(bench: Bench) -> Iterator[Timing]:
    """A shared machine's speed drifts over so long, so the peer runs both before and after."""
    before = _without_ray(bench, "A batch of images")[0]
    with tempfile.TemporaryDirectory() as scratch:
        pile = bench.pile(Path(scratch, "pile"), bench.pile_size)
        line = "extract", bench.model("sroie", files=True), pile, "--out", Path(scratch, "out")
        on_ray = _command("A batch of images", "Command line, on Ray", bench.pile_size, *line)
    after = _without_ray(bench, "A batch of images")[0]
    remark = f"{before.seconds:.1f} s before, {after.seconds:.1f} s after"
    both = {"count": before.count + after.count, "seconds": before.seconds + after.seconds}
    yield from (replace(before, **both, remark=remark), on_ray)


def http(bench: Bench) -> Iterator[Timing]:
    yield from _without_ray(bench, "HTTP, images")
    scans = [path.read_bytes() for path in bench.files("sroie")]
    words = [format_words(document).encode() for document in bench.words("sroie")]
    settings = eigen_ray.ServingSettings(port=_PORT)
    with eigen_ray.serve(bench.model("sroie", files=True), settings=settings) as url:
        url += "/extract/sroie"
        for work, bodies, rounds in (("HTTP, images", scans, 1), ("HTTP, words", words, 3)):
            for clients in _CLIENTS:
                count = len(bodies) * rounds // (2 if clients == 1 else 1)
                yield _load(work, url, list(islice(cycle(bodies), count)), clients)
        yield _load("HTTP, overload", url, list(islice(cycle(scans), _FLOOD)), _FLOOD)


def _without_ray(bench: Bench, work: str) -> list[Timing]:
    """The faster way first."""
    files, cores, timings = bench.files("sroie"), thread_count(), []
    extract = partial(_extract, bench.model("sroie", files=True))
    for count in {1, cores}:
        with get_context("spawn").Pool(count, _take_threads, [cores // count]) as pool:
            pool.map(extract, files[: 4 * count], chunksize=1)
            started = time.perf_counter()
            records = pool.map(extract, files, chunksize=1)
            seconds = time.perf_counter() - started
        by = f"Python, warm, {count} × {cores // count} threads"
        timings.append(Timing(work, by, len(files), seconds, bench.f1("sroie", records)))
    return sorted(timings, key=lambda timing: timing.seconds)


def _take_threads(count: int) -> None:
    os.environ["OMP_NUM_THREADS"] = str(count)


def _extract(model: Path, path: Path) -> Record:
    return _load_once(model)(read_file(path))


def _command(work: str, by: str, count: int, *line: object) -> Timing:
    started = time.perf_counter()
    _, memory = run_command(*line)
    return Timing(work, by, count, time.perf_counter() - started, memory=memory or None)


def _load(work: str, url: str, bodies: Sequence[bytes], clients: int) -> Timing:
    """Each client sends its next request when it has its answer."""
    waiting, answers = iter(bodies), []

    async def ask(client: httpx.AsyncClient) -> None:
        for body in waiting:
            sent = time.perf_counter()
            response = await client.post(url, content=body)
            answers.append((response.status_code, time.perf_counter() - sent))

    async def crowd() -> None:
        limits = httpx.Limits(max_connections=clients)
        async with httpx.AsyncClient(timeout=None, limits=limits, trust_env=False) as client:
            await asyncio.gather(*(ask(client) for _ in range(clients)))

    started = time.perf_counter()
    asyncio.run(crowd())
    seconds, statuses = time.perf_counter() - started, Counter(status for status, _ in answers)
    remarks = []
    for status, count in sorted(statuses.items()):
        median, tail = np.quantile([wait for own, wait in answers if own == status], [0.5, 0.99])
        remarks.append(f"{count} × {status}: p50 {median:.2f} s, p99 {tail:.2f} s")
    memory = sum(map(memory_of, psutil.Process().children()))
    return Timing(
        work, f"{clients} clients", statuses[200], seconds, None, memory, "; ".join(remarks)
    )
