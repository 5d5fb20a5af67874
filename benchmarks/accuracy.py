"""Train on a few drawn labels and score on the dev split. Finished runs are not repeated.

DATASET holds train.labels.jsonl and dev.labels.jsonl, with the documents as SPLIT.words.jsonl or
SPLIT.files/. Its name is that of a type in benchmarks/types.
"""

import argparse
import hashlib
import json
import statistics
import time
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


def source_options(args: argparse.Namespace, folder: Path) -> list:
    if not args.source:
        return []
    source, file = args.source.absolute(), folder / "source.yaml"
    places = TYPES / source.name, documents_of(source, "train"), source / "train.labels.jsonl"
    file.write_text(
        json.dumps(dict(zip(("type", "docs", "labels"), map(str, places), strict=True)))
    )
    return ["--source", file, "--transfer", args.transfer]


def measure(args: argparse.Namespace, method: str, seed: int) -> dict:
    train, dev = (documents_of(args.dataset, split, args.files) for split in ("train", "dev"))
    regime = f"-{args.transfer}-{args.source.name}" if args.source else ""
    regime += "-unruled" * args.without_rules
    form = "files" if train.is_dir() else "words"
    folder = args.out / f"{args.dataset.name}-{form}-{args.labels}-{method}{regime}-{seed}"
    result = folder / "result.json"
    if result.exists():
        return json.loads(result.read_text())
    folder.mkdir(parents=True, exist_ok=True)
    labels, model = folder / "labels.jsonl", folder / "model"
    drawn = draw(args.dataset / "train.labels.jsonl", args.labels, seed, train.is_dir() and train)
    labels.write_text(drawn, "utf-8")
    work = ["--work", args.out / "work", *["--no-ray"] * args.no_ray]

    kind = TYPES / args.dataset.name
    if args.without_rules:
        (folder / "type.yaml").write_bytes((kind / "type.yaml").read_bytes())
        kind = folder

    started = time.monotonic()
    _, memory = run_command(
        *("train", kind, train, "--labels", labels, "--out", model),
        *("--method", method, "--seed", seed, *work, *source_options(args, folder)),
    )
    seconds = time.monotonic() - started
    scoring = ["--labels", args.dataset / "dev.labels.jsonl", "--json"]
    scoring += ["--metric", args.metric] if args.metric else []
    scores, _ = run_command("evaluate", model, dev, *scoring, *work)
    figures = json.loads(scores) | {"train_seconds": round(seconds), "train_bytes": memory}
    result.write_text(json.dumps(figures))
    return figures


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
        runs = [measure(args, method, seed) for seed in args.seeds]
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
