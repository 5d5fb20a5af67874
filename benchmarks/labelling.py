"""What calibration lets through unreviewed, and what picking is worth. Nothing runs twice.

DATA holds sroie and ad-buys.
"""

import argparse
import json
import shutil
from pathlib import Path
from statistics import mean

import eigen_ray
from benchmarks.accuracy import TYPES, Run, draw
from benchmarks.curves import paired_gain
from eigen_ray.evaluation.metrics import judge_values
from eigen_ray.labels.files import read_labels

_FURTHER = 100
_OFFERED = 150


def review(run: Run) -> dict[str, float]:
    """Calibrate on the labels that the draw would take next."""
    result, model, labels = (run.folder / n for n in ("review.json", "calibrated", "more.jsonl"))
    if not result.exists():
        shutil.copytree(run.train(), model, dirs_exist_ok=True)
        drawn = draw(run.dataset / "train.labels.jsonl", run.labels + _FURTHER, run.seed, None)
        labels.write_text("\n".join(drawn.split("\n")[run.labels :]), "utf-8")
        eigen_ray.calibrate(model, run.documents("train"), labels=labels, options=_options(run))
        schema = eigen_ray.load(model).model.kind.schema
        truth = {each.id: each for each in read_labels(run.dataset / "dev.labels.jsonl", schema)}
        judged = [
            (not value.review, right)
            for record in eigen_ray.extract(model, run.documents("dev"), options=_options(run))
            for _, value, right in judge_values(record, truth[record.id], schema, "values")
        ]
        passed = [right for passes, right in judged if passes]
        result.write_text(
            json.dumps({"passed": len(passed) / len(judged), "precision": mean(passed)})
        )
    return json.loads(result.read_text())


def picked(run: Run, rounds: int) -> dict[str, float]:
    """Pick, label and train, in rounds of equal size. The seed says which are on offer."""
    folder = run.out / f"{run.dataset.name}-picked-{run.labels}-in-{rounds}-{run.seed}"
    result, labels, options = folder / "result.json", folder / "labels.jsonl", _options(run)
    if not result.exists():
        folder.mkdir(exist_ok=True)
        lines = draw(run.dataset / "train.labels.jsonl", _OFFERED, run.seed, None).split("\n")
        known = {json.loads(line)["id"]: line for line in lines if line}
        kind = model = TYPES / run.dataset.name
        train, chosen = run.documents("train"), []
        offered = [path for path in train.iterdir() if path.stem in known]
        for _ in range(rounds):
            chosen += eigen_ray.pick(model, offered, count=run.labels // rounds, options=options)
            labels.write_text("\n".join(known[id] for id in chosen), "utf-8")
            model, settings = folder / "model", eigen_ray.TrainingSettings(seed=run.seed)
            eigen_ray.train(
                kind, train, labels=labels, out=model, settings=settings, options=options
            )
        truth = run.dataset / "dev.labels.jsonl"
        scores = eigen_ray.evaluate(model, run.documents("dev"), labels=truth, options=options)
        result.write_text(json.dumps(scores.to_dict()))
    return json.loads(result.read_text())


def _options(run: Run) -> eigen_ray.RunOptions:
    return eigen_ray.RunOptions(work=run.out / "work", ray=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, default=Path("runs"))
    args = parser.parse_args()

    def run(name: str, labels: int, seed: int) -> Run:
        return Run(args.data / name, labels, "auto", seed, args.out, no_ray=True)

    for seed in range(3):
        print("Review, seed", seed, review(run("sroie", 6, seed)), flush=True)
    drawn = {seed: run("ad-buys", 10, seed).score() for seed in range(3)}
    for rounds in (1, 2):
        scores = {seed: picked(run("ad-buys", 10, seed), rounds) for seed in drawn}
        f1, gain = mean(each["f1"] for each in scores.values()), paired_gain(scores, drawn)
        print(f"10 picked in {rounds} rounds: F1 {f1:.3f}, gain {gain}", flush=True)
    print(f"50 drawn: F1 {run('ad-buys', 50, 0).score()['f1']:.3f}")


if __name__ == "__main__":
    main()
