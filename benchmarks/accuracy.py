"""Train on a few drawn labels and score on the dev split. Finished runs are not repeated.

DATASET holds train.labels.jsonl and dev.labels.jsonl, with the documents as SPLIT.words.jsonl or
SPLIT.files/. Its name is that of a type in benchmarks/types.
"""

import argparse
import hashlib
import json
import statistics
import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measuring import run_command

TYPES = Path(__file__).parent / "types"


def draw(labels: Path, count: int, seed: int, files: Path | None) -> str:
    """The label lines whose ids hash lowest, so that a smaller draw is part of a larger one."""
    lines = {json.loads(line)["id"]: line for line in labels.read_text("utf-8").split("\n") if line}
    ids = lines.keys() & {path.stem for path in files.iterdir()} if files else lines.keys()
    ranked = sorted(ids, key=lambda id: hashlib.sha256(f"{seed}:{id}".encode()).digest())
    return "".join(f"{lines[id]}\n" for id in ranked[:count])


def documents_of(dataset: Path, split: str, files: bool = False) -> Path:
    words = dataset / f"{split}.words.jsonl"
    return words if words.exists() and not files else dataset / f"{split}.files"


@dataclass(frozen=True)
class Run:
    """One training run. `options` are further arguments of `train`."""

    dataset: Path
    labels: int
    method: str
    seed: int
    out: Path
    no_ray: bool = False
    files: bool = False
    without_rules: bool = False
    source: Path | None = None
    transfer: str = "multi-domain"
    options: tuple[str, ...] = ()

    @property
    def folder(self) -> Path:
        form = "files" if self.documents("train").is_dir() else "words"
        parts = [self.dataset.name, form, self.labels, self.method]
        parts += [self.transfer, self.source.name] if self.source else []
        parts += ["unruled"] * self.without_rules + [option.strip("-") for option in self.options]
        return self.out / "-".join(map(str, [*parts, self.seed]))

    def documents(self, split: str) -> Path:
        return documents_of(self.dataset, split, self.files)

    def train(self) -> Path:
        """The model, which is trained unless an earlier run left it."""
        model, labels = self.folder / "model", self.folder / "labels.jsonl"
        if model.exists():
            return model
        self.folder.mkdir(parents=True, exist_ok=True)
        train, known = self.documents("train"), self.dataset / "train.labels.jsonl"
        labels.write_text(draw(known, self.labels, self.seed, train.is_dir() and train), "utf-8")
        started = time.monotonic()
        _, memory = run_command(
            *("train", self._type(), train, "--labels", labels, "--out", model),
            *("--method", self.method, "--seed", self.seed),
            *(*self._running(), *self._sources(), *self.options),
        )
        cost = {"train_seconds": round(time.monotonic() - started), "train_bytes": memory}
        (self.folder / "cost.json").write_text(json.dumps(cost))
        return model

    def score(self, metric: str | None = None) -> dict:
        result = self.folder / "result.json"
        if not result.exists():
            scores, _ = run_command(
                *("evaluate", self.train(), self.documents("dev"), "--json", *self._running()),
                *("--labels", self.dataset / "dev.labels.jsonl"),
                *(["--metric", metric] if metric else []),
            )
            cost = json.loads((self.folder / "cost.json").read_text())
            result.write_text(json.dumps(json.loads(scores) | cost))
        return json.loads(result.read_text())

    def _type(self) -> Path:
        kind = TYPES / self.dataset.name
        if not self.without_rules:
            return kind
        (self.folder / "type.yaml").write_bytes((kind / "type.yaml").read_bytes())
        return self.folder

    def _running(self) -> list:
        return ["--work", self.out / "work", *["--no-ray"] * self.no_ray]

    def _sources(self) -> list:
        if not self.source:
            return []
        source, file = self.source.absolute(), self.folder / "source.yaml"
        places = TYPES / source.name, documents_of(source, "train"), source / "train.labels.jsonl"
        keys = "type", "docs", "labels"
        file.write_text(json.dumps(dict(zip(keys, map(str, places), strict=True))))
        return ["--source", file, "--transfer", self.transfer]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--files", action="store_true", help="use the scans, not the word files")
    parser.add_argument("--labels", type=int, default=6)
    parser.add_argument("--methods", nargs="+", default=["auto"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--without-rules", action="store_true")
    parser.add_argument("--metric", help="as for evaluate")
    parser.add_argument("--source", type=Path, help="a data set to transfer from")
    parser.add_argument("--transfer", default="multi-domain")
    parser.add_argument("--no-ray", action="store_true")
    parser.add_argument("--out", type=Path, default=Path("runs"))
    args = parser.parse_args()
    for method in args.methods:
        chosen = {name: held for name, held in vars(args).items() if name in Run.__annotations__}
        runs = [Run(**chosen, method=method, seed=seed).score(args.metric) for seed in args.seeds]
        scores = [run["f1"] for run in runs]
        fields = {
            name: round(statistics.mean(run["by_name"][name] for run in runs), 3)
            for name in runs[0]["by_name"]
        }
        print(
            f"{method}: F1 {statistics.mean(scores):.3f} ({min(scores):.3f} to {max(scores):.3f})",
            f"{fields}; trains in up to {max(run['train_seconds'] for run in runs)} s",
            f"and {max(run['train_bytes'] for run in runs) / 2**30:.1f} GiB",
            flush=True,
        )


if __name__ == "__main__":
    main()
