"""The EIGEN paper's experiments, cheapest first. Finished runs are not repeated.

DATA holds sroie and cord3. Generated lab reports stand in for the paper's private hospital set.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import mean

import eigen_ray
from benchmarks.accuracy import Run
from eigen_ray.document import Document
from eigen_ray.evaluation.metrics import score_records
from eigen_ray.labels.alignment import align
from eigen_ray.labels.files import read_labels
from eigen_ray.labels.label import Label, Span
from eigen_ray.record import Record
from eigen_ray.schema import Schema
from eigen_ray.training.settings import LossWeights
from eigen_ray.values import TypedDocument

METHODS = ("cage", "supervised", "eigen", "auto")
SIZES = {"cord3": 799, "sroie": 619, "lab-report": 364}
PAPER = {  # Its LayoutLM and its EIGEN, by the percentage of labels.
    "cord3": {1: (0.684, 0.772), 5: (0.894, 0.896), 10: (0.905, 0.905), 100: (0.963,)},
    "sroie": {1: (0.236, 0.487), 5: (0.585, 0.647), 10: (0.698, 0.715), 100: (0.842,)},
    "lab-report": {1: (0.301, 0.689), 5: (0.854, 0.865), 10: (0.862, 0.928), 100: (0.961,)},
}


def experiments(args: argparse.Namespace) -> Iterator[tuple[int, Run]]:
    def run(name: str, percent: int, method: str, seed: int = 0, *options: str) -> tuple[int, Run]:
        folder, labels = args.out if name == "lab-report" else args.data, SIZES[name] * percent
        planned = Run(folder / name, round(labels / 100), method, seed, args.out, args.no_ray)
        return percent, replace(planned, options=options)

    for name in SIZES:
        for seed in range(1 if name == "lab-report" else 3):
            yield from (run(name, 1, method, seed) for method in METHODS)
    for term in LossWeights.model_fields:
        yield run("cord3", 1, "eigen", 0, "--without-loss", term)
    # The paper's pools of 90% to 97% would all exceed what our steps can visit.
    for pool in (10, 80):
        yield run("cord3", 1, "eigen", 0, "--pool-size", str(pool))
    for name in SIZES:
        for percent in (5, 10):
            yield from (run(name, percent, method) for method in METHODS)
        yield from (run(name, 100, method) for method in ("supervised", "auto"))


def generate_lab_reports(folder: Path) -> None:
    if not (folder / "dev.labels.jsonl").exists():
        eigen_ray.generate_samples("lab-report", folder, count=SIZES["lab-report"], form="words")
        for path in eigen_ray.generate_samples(
            "lab-report", folder, count=25, split="test", form="words"
        ):
            path.rename(path.with_name(path.name.replace("test", "dev")))


def in_both_forms(label: Label, document: Document, record: Record, schema: Schema) -> Label:
    """Values from spans, or spans from values. Any place that prints a value may be its span."""
    if label.spans is not None and not label.fields:
        values = {name: [] for name in schema.fields}
        for span in label.spans:
            texts = document.pages[span.page - 1].texts
            values[span.field].append(" ".join(texts[word] for word in span.words))
        return replace(label, fields=values)
    if label.spans is None:
        typed, spans = TypedDocument(document, schema.locale), []
        for target in align(label, typed, schema).targets:
            name = list(schema.classes)[target.field_class - 1]
            places = [
                (place.page + 1, typed.layouts[place.page].order[list(place.words)].tolist())
                for place in target.places
            ]
            taken = [(value.page, value.words) for value in record.values(name)]
            page, words = next((place for place in places if place in taken), places[0])
            spans.append(Span(field=name, page=page, words=words))
        return replace(label, spans=spans)
    return label


def measure(run: Run) -> dict[str, float]:
    result = run.folder / "paper.json"
    if not result.exists():
        extractor = eigen_ray.load(run.train())
        schema, options = extractor.model.kind.schema, eigen_ray.RunOptions(ray=False)
        given = {label.id: label for label in read_labels(run.dataset / "dev.labels.jsonl", schema)}
        records, labels = [], {}
        for document in eigen_ray.read(run.documents("dev"), options=options):
            records.append(extractor(document))
            labels[document.id] = in_both_forms(given[document.id], document, records[-1], schema)
        scores = {m: score_records(records, labels, schema, m) for m in ("runs", "values")}
        result.write_text(json.dumps({m: score.overall.f1 for m, score in scores.items()}))
    return json.loads(result.read_text())


def report(results: dict[tuple, list[dict]]) -> None:
    print("| Data set | Labels | Method | Seeds | Span F1 | Value F1 | The paper's span F1 |")
    for (name, percent, method, options), runs in sorted(results.items()):
        published = dict(zip(("supervised", "eigen"), PAPER[name][percent], strict=False))
        scores = (f"{mean(run[metric] for run in runs):.3f}" for metric in ("runs", "values"))
        theirs = "" if options else published.get(method, "")
        cells = name, f"{percent}%", " ".join([method, *options]), len(runs), *scores, theirs
        print("|", " | ".join(map(str, cells)), "|")


def plot(results: dict[tuple, list[dict]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((10.8, 3.3), layout="constrained")
    for axes, (name, size) in zip(figure.subplots(1, len(SIZES)), SIZES.items(), strict=True):
        counts = {percent: round(size * percent / 100) for percent in PAPER[name]}
        for method in METHODS:
            curve = {
                count: mean(run["runs"] for run in runs)
                for percent, count in counts.items()
                if (runs := results.get((name, percent, method, ())))
            }
            axes.plot(list(curve), list(curve.values()), "o-", label=method)
        published = [figures[-1] for figures in PAPER[name].values()]
        axes.plot(list(counts.values()), published, "x:", color="grey", label="the paper")
        axes.set(title=name, xlabel="labelled documents", xscale="log")
        axes.set_xticks(list(counts.values()), list(map(str, counts.values())))
        axes.minorticks_off()
    figure.axes[0].set_ylabel("span F1")
    figure.axes[0].legend(frameon=False)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", default=list(SIZES))
    parser.add_argument("--methods", nargs="*", default=METHODS, help="to run; none only reports")
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--no-ray", action="store_true")
    parser.add_argument("--out", type=Path, default=Path("runs"))
    args = parser.parse_args()
    if "lab-report" in args.sets:
        generate_lab_reports(args.out / "lab-report")
    results = defaultdict(list)
    for percent, run in experiments(args):
        wanted = run.method in args.methods and run.dataset.name in args.sets
        if wanted or (run.folder / "paper.json").exists():
            results[run.dataset.name, percent, run.method, run.options].append(measure(run))
    report(results)
    if args.plot:
        plot(results, args.plot)


if __name__ == "__main__":
    main()
