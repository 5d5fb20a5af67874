"""What every contest is given, and what it gives back."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import cycle, islice
from pathlib import Path

import eigen_ray
from benchmarks.accuracy import TYPES, Run, draw
from eigen_ray.document import Document
from eigen_ray.evaluation.metrics import score_records
from eigen_ray.labels.files import read_labels
from eigen_ray.labels.label import Label
from eigen_ray.reading.reader import Reader
from eigen_ray.record import Record
from eigen_ray.schema import Schema

HERE = eigen_ray.RunOptions(ray=False)
LABELS = {"sroie": 6, "ad-buys": 10}


@dataclass(frozen=True)
class Timing:
    """Within one `work`, speeds are compared with that of the first timing."""

    work: str
    by: str
    count: int
    seconds: float
    f1: float | None = None
    memory: int | None = None
    remark: str = ""


@dataclass(frozen=True)
class Bench:
    data: Path
    out: Path
    count: int
    pile_size: int

    def model(self, name: str, method: str = "auto", *, files: bool = False) -> Path:
        return Run(self.data / name, LABELS[name], method, 0, self.out, True, files).train()

    def files(self, name: str, split: str = "dev") -> list[Path]:
        return sorted((self.data / name / f"{split}.files").iterdir())

    def words(self, name: str, split: str = "dev") -> list[Document]:
        return list(eigen_ray.read(self.data / name / f"{split}.words.jsonl", options=HERE))

    def labels(self, name: str, split: str = "dev") -> dict[str, Label]:
        path = self.data / name / f"{split}.labels.jsonl"
        return {label.id: label for label in read_labels(path, schema_of(name))}

    def drawn(self, name: str) -> Path:
        path = self.out / f"{name}.labels.jsonl"
        path.write_text(draw(self.data / name / "train.labels.jsonl", LABELS[name], 0, None))
        return path

    def f1(self, name: str, records: Iterable[Record]) -> float:
        records = list(records)
        labels = {record.id: self.labels(name)[record.id] for record in records}
        return score_records(records, labels, schema_of(name), "values").overall.f1

    def pile(self, folder: Path, count: int) -> Path:
        """Copies of the dev receipts, each with bytes of its own so that no cache spares it."""
        folder.mkdir()
        for number, path in enumerate(islice(cycle(self.files("sroie")), count)):
            (folder / f"{number:05}.jpg").write_bytes(path.read_bytes() + b"%d" % number)
        return folder


def schema_of(name: str) -> Schema:
    return eigen_ray.load(TYPES / name).model.kind.schema


def read_file(path: Path) -> Document:
    return Document(path.stem, path.name, tuple(_reader()(path.read_bytes())))


def timed(function: Callable, inputs: Sequence) -> tuple[list, float]:
    """The results and their seconds, after one call to warm up."""
    function(inputs[-1])
    started = time.perf_counter()
    return list(map(function, inputs)), time.perf_counter() - started


@cache
def _reader() -> Reader:
    return Reader(eigen_ray.OcrSettings(), eigen_ray.Limits())
