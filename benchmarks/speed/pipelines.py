"""Reading, tagging and training in one warm process, against the stock pipeline."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

import eigen_ray
from benchmarks.accuracy import TYPES
from benchmarks.speed.bench import Bench, Timing, read_file, schema_of, timed
from benchmarks.speed.peers import StockOcr, StockTagger, plumb
from eigen_ray.document import Document
from eigen_ray.labels.files import read_labels
from eigen_ray.layout import Layout
from eigen_ray.training.corpus import Corpus, vote_on
from eigen_ray.training.loop import Trainer, Worker
from eigen_ray.training.stage import Stage

_SIDES = (2000, 1400, 1000)
_UPDATES = 60


def images(bench: Bench) -> Iterator[Timing]:
    files, truth = bench.files("sroie")[: bench.count], bench.words("sroie")

    def ocr(by: str, reader) -> tuple[list[Document], Timing]:
        documents, seconds = timed(reader, files)
        return documents, Timing("OCR", by, len(files), seconds, _word_f1(documents, truth))

    theirs, stock = ocr("RapidOCR's defaults", StockOcr())
    ours, own = ocr("eigen-ray", read_file)
    tuned = [ocr(f"RapidOCR on OpenVINO, up to {side} px", StockOcr(side))[1] for side in _SIDES]
    # The peer is the fastest that reads as well as we do or, if none does, the most accurate.
    good = min(own.f1 - 0.005, max(each.f1 for each in (stock, *tuned)))
    yield from sorted([stock, *tuned], key=lambda each: (each.f1 < good, each.seconds))
    yield own

    for by, reading, documents, extractor in (
        ("RapidOCR's defaults, then LayoutLM", stock, theirs, _stock_tagger(bench, "sroie")[0]),
        ("eigen-ray", own, ours, eigen_ray.load(bench.model("sroie", files=True))),
    ):
        records, seconds = timed(extractor, documents)
        f1 = bench.f1("sroie", records)
        yield Timing("Images to records", by, len(files), reading.seconds + seconds, f1)


def pdfs(bench: Bench) -> Iterator[Timing]:
    files, stock = bench.files("ad-buys")[: bench.count], _stock_tagger(bench, "ad-buys")[0]
    own = eigen_ray.load(bench.model("ad-buys"))
    for by, extract in (
        ("pdfplumber, then LayoutLM", lambda path: stock(plumb(path))),
        ("eigen-ray", lambda path: own(read_file(path))),
    ):
        records, seconds = timed(extract, files)
        yield Timing("PDFs to records", by, len(files), seconds, bench.f1("ad-buys", records))


def tagging(bench: Bench) -> Iterator[Timing]:
    documents = bench.words("sroie")[: 3 * bench.count]
    for by, extract in (
        ("LayoutLM", _stock_tagger(bench, "sroie")[0]),
        ("eigen-ray, `eigen`", eigen_ray.load(bench.model("sroie", "eigen"))),
        ("eigen-ray, `auto`", eigen_ray.load(bench.model("sroie"))),
    ):
        records, seconds = timed(extract, documents)
        yield Timing("Words to records", by, len(documents), seconds, bench.f1("sroie", records))


def training(bench: Bench) -> Iterator[Timing]:
    """Ours includes tokenising, and sees each document with some of its dull lines dropped."""
    yield Timing("Training", "A plain loop", _UPDATES, _stock_tagger(bench, "sroie")[1])
    kind = eigen_ray.load(TYPES / "sroie").model.kind
    labels = {label.id: label for label in read_labels(bench.drawn("sroie"), kind.schema)}
    documents = sorted(bench.words("sroie", "train"), key=lambda each: each.id not in labels)
    corpus = Corpus(kind, [vote_on(each, kind, labels.get(each.id)) for each in documents[:80]])
    settings = eigen_ray.TrainingSettings(method="eigen", steps=_UPDATES // 3)
    started = time.perf_counter()
    Trainer(Stage([corpus], settings), Worker()).run()
    seconds = time.perf_counter() - started
    yield Timing("Training", "eigen-ray, `eigen`", settings.steps * settings.batch, seconds)


@cache
def _stock_tagger(bench: Bench, name: str) -> tuple[StockTagger, float]:
    """Trained on the labels that our model has, and the seconds that took."""
    schema = schema_of(name)
    labels = {label.id: label for label in read_labels(bench.drawn(name), schema)}
    if name == "sroie":
        documents = [each for each in bench.words(name, "train") if each.id in labels]
    else:
        documents = [plumb(path) for path in bench.files(name, "train") if path.stem in labels]
    tagger, started = StockTagger(schema), time.perf_counter()
    tagger.train(documents, labels, _UPDATES)
    return tagger, time.perf_counter() - started


def _word_f1(documents: Sequence[Document], truth: Sequence[Document]) -> float:
    def bag(document: Document) -> Counter:
        return Counter(text.upper() for page in document.pages for text in Layout(page).texts)

    true = {document.id: bag(document) for document in truth}
    pairs = [(bag(document), true[document.id]) for document in documents]
    return 2 * sum((a & b).total() for a, b in pairs) / sum((a + b).total() for a, b in pairs)
