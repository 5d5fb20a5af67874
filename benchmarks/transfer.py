"""The scorer's learning curves under each regime. Finished runs are not repeated.

DATA holds ad-buys, invoices-fr and sroie; the invoices and paystubs are generated. No written rule
or check is used. The stages are those of `train --method scorer`, run in this process on one core
so that each document is prepared once. Start several with different --seeds to use more cores.
"""

import argparse
import json
import tempfile
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

import torch

import eigen_ray
from benchmarks.accuracy import TYPES, documents_of, draw
from benchmarks.curves import plot_curves, print_curves
from eigen_ray.cluster.learning import card_for
from eigen_ray.evaluation.assessment import assess, sum_up
from eigen_ray.extraction.model import writing_model
from eigen_ray.labels.files import read_labels
from eigen_ray.rules.document_type import DocumentType
from eigen_ray.starters import locate
from eigen_ray.training.corpus import Corpus, vote_on
from eigen_ray.training.loop import Trainer, Worker
from eigen_ray.training.stage import Stage, shared_stage

PAIRS = [("ad-buys", "invoices-fr"), ("ad-buys", "sroie"), ("invoice", "paystub")]
SEVERAL = ("ad-buys+sroie+invoice", "invoices-fr", "10", "multi-domain")
GENERATED = {"invoice": {"train": 250}, "paystub": {"train": 250, "test": 100}}


class Bench:
    def __init__(self, data: Path, out: Path) -> None:
        self.data, self.out = data, out
        self.split, self.voted, self.start = map(cache, (self._split, self._voted, self._start))

    def _split(self, name: str, held_out: bool) -> tuple[DocumentType, list, dict, Path]:
        """A set's type, documents, labels and label file."""
        generated = name in GENERATED
        kind = DocumentType.from_folder(locate(name) if generated else TYPES / name).without_rules()
        split = ("test" if generated else "dev") if held_out else "train"
        folder = self.out / name if generated else self.data / name
        file = folder / f"{split}.labels.jsonl"
        if generated and not file.exists():
            count = GENERATED[name][split]
            eigen_ray.generate_samples(name, folder, count=count, split=split, form="words")
        options = eigen_ray.RunOptions(ray=False, work=self.out / "work")
        documents = list(eigen_ray.read(documents_of(folder, split), options=options))
        return kind, documents, {label.id: label for label in read_labels(file, kind.schema)}, file

    def _voted(self, name: str) -> list:
        kind, documents, labels, _ = self.split(name, False)
        return [vote_on(doc, kind, labels[doc.id], ["scorer"]) for doc in documents]

    def corpus(self, name: str, size: str = "all", seed: int = 0) -> Corpus:
        kind, _, labels, file = self.split(name, False)
        lines = draw(file, len(labels) if size == "all" else int(size), seed, None)
        drawn = {json.loads(line)["id"] for line in lines.split("\n") if line}
        voted = self.voted(name)
        return Corpus(
            kind, [v if v.document.id in drawn else replace(v, alignment=None) for v in voted]
        )

    def _start(self, sources: str, target: Corpus | None, settings) -> dict:
        corpora = [self.corpus(name) for name in sources.split("+") if name]
        if (stage := shared_stage([target], corpora, settings)) is None:
            return {}
        trainer = Trainer(stage, Worker())
        trainer.run()
        return {name: weight.numpy() for name, weight in trainer.course.shared_state().items()}

    def measure(self, sources: str, target: str, size: str, regime: str, seed: int) -> dict:
        corpus = self.corpus(target, size, seed)
        settings = eigen_ray.TrainingSettings(method="scorer", transfer=regime, seed=seed)
        # Fine-tuning's first stage does not see the target, so it serves them all.
        start = self.start(sources, corpus if regime == "multi-domain" else None, settings)
        trainer = Trainer(Stage([corpus], settings, start=start), Worker())
        trainer.run()
        kind, documents, labels, _ = self.split(target, True)
        card = card_for(corpus, [], settings, eigen_ray.OcrSettings())
        with tempfile.TemporaryDirectory() as folder:
            with writing_model(Path(folder, "model"), kind, card) as draft:
                trainer.export(draft)
            extractor = eigen_ray.load(Path(folder, "model"))
        assessed = (assess(extractor, doc, labels[doc.id], "values") for doc in documents)
        return sum_up(assessed, labels, kind.schema, "values").to_dict()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", nargs="*", type=int, default=[0, 1, 2, 3, 4])
    parser.add_argument("--sizes", nargs="+", default=["10", "50", "all"])
    parser.add_argument("--out", type=Path, default=Path("runs"))
    parser.add_argument("--plot", type=Path, help="a PNG file to draw the curves in")
    args = parser.parse_args()
    torch.set_num_threads(1)
    bench, results = Bench(args.data, args.out), args.out / "transfer"
    results.mkdir(parents=True, exist_ok=True)
    regimes = ["scratch", "fine-tune", "multi-domain"]
    runs = [(*pair, size, regime) for size, pair, regime in product(args.sizes, PAIRS, regimes)]
    for run, seed in product([SEVERAL, *runs], args.seeds):
        file = results / f"{'_'.join(run)}_{seed}.json"
        if not file.exists():
            sources, target, size, regime = run
            figures = bench.measure(sources * (regime != "scratch"), target, size, regime, seed)
            keys = {"sources": sources, "target": target, "size": size, "regime": regime}
            labelled = len(bench.corpus(target, size, seed).labelled)
            file.write_text(json.dumps(keys | {"seed": seed, "labelled": labelled} | figures))
            print(file.stem, figures["f1"], flush=True)
    finished = [json.loads(file.read_text()) for file in sorted(results.glob("*.json"))]
    print_curves(finished)
    if args.plot:
        plot_curves(finished, PAIRS, args.plot)


if __name__ == "__main__":
    main()
