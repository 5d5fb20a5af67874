"""The whole job on generated receipts."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

from eigen_ray.api import authoring, extracting, learning
from eigen_ray.batch.listing import list_documents
from eigen_ray.cluster.options import RunOptions
from eigen_ray.cluster.runner import Runner
from eigen_ray.errors import EigenRayError
from eigen_ray.evaluation.metrics import Evaluation, score_records
from eigen_ray.labels.files import read_labels
from eigen_ray.reports.album import Album
from eigen_ray.reports.overlays import overlay_page
from eigen_ray.schema import Schema
from eigen_ray.starters.samples import Split, sample

_MARKER = ".eigen-ray-demo"


@dataclass(frozen=True)
class Demo:
    folder: Path
    labelled: int = 6
    unlabelled: int = 54
    unseen: int = 16

    def run(self, options: RunOptions) -> dict[str, Evaluation]:
        """Train on what `generate` made, extract and draw. Scores the rules and the model."""
        kind, model, unseen = (self.folder / name for name in ("receipt", "model", "unseen"))
        schema = Schema.from_file(kind / "type.yaml")
        labels = {label.id: label for label in read_labels(self.folder / "unseen.jsonl", schema)}
        options = replace(options, work=self.folder / "work")
        with Runner(options) as runner:
            runner.connect()
            learning.train(
                kind,
                self.folder / "train",
                labels=self.folder / "train.jsonl",
                out=model,
                options=options,
            )
            extracting.extract_to(
                model, unseen, self.folder / "records", overwrite=True, options=options
            )
            by_rules = list(extracting.extract(kind, unseen, options=options))
        records = sorted(
            extracting.load_records(self.folder / "records"), key=lambda record: record.id
        )
        score = score_records(records, labels, schema)
        caption = (
            f"Generated receipts that the model has not seen. It learnt from {self.labelled} "
            f"labelled and {self.unlabelled} unlabelled ones, and scores F1 {score.overall.f1:.2f}."
        )
        with Album(list_documents(unseen).inputs, options.limits) as album:
            page = overlay_page("eigen-ray demo", caption, records, schema, album)
        self.page.write_text(page, "utf-8")
        return {"rules alone": score_records(by_rules, labels, schema), "trained model": score}

    @property
    def page(self) -> Path:
        return self.folder / "overlays.html"

    def generate(self) -> None:
        if any(self.folder.glob("*")) and not (self.folder / _MARKER).exists():
            raise EigenRayError(f"{self.folder} is not empty. Give the demo a new folder.")
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / _MARKER).touch()
        if not (self.folder / "receipt").exists():
            authoring.init(self.folder / "receipt", starter="receipt")
        self._write("train", "train", self.labelled + self.unlabelled, self.labelled)
        self._write("unseen", "test", self.unseen, self.unseen)

    def _write(self, name: str, split: Split, count: int, labelled: int) -> None:
        (self.folder / name).mkdir(exist_ok=True)
        lines = []
        for receipt in (sample("receipt", number, split) for number in range(count)):
            suffix, scan = receipt.scan()
            (self.folder / name / f"{receipt.id}{suffix}").write_bytes(scan)
            lines.append(json.dumps(receipt.label()) + "\n")
        (self.folder / f"{name}.jsonl").write_text("".join(lines[:labelled]), "utf-8")
