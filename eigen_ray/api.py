"""The public functions. Each command is one of them, with arguments and messages around it."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from eigen_ray import starters
from eigen_ray.batch.inputs import Input
from eigen_ray.batch.listing import Documents, Listing, list_documents
from eigen_ray.batch.output import Output
from eigen_ray.batch.steps import Extract, Read, Step, Vote
from eigen_ray.batch.store import Manifest, Store
from eigen_ray.batch.summary import Summary
from eigen_ray.cluster.fitting import Fitter
from eigen_ray.cluster.options import RunOptions
from eigen_ray.cluster.runner import Runner
from eigen_ray.document import Document, documents_from_arrow
from eigen_ray.evaluation.metrics import Evaluation, Metric, score_records
from eigen_ray.extraction.extractor import Extractor
from eigen_ray.extraction.model import Model, ModelCard, model_destination, writing_model
from eigen_ray.labels.files import match_labels, read_labels
from eigen_ray.labels.label import Label
from eigen_ray.reading.ocr import OcrSettings
from eigen_ray.record import Record, records_from_arrow
from eigen_ray.rules.analysis import RuleReport, VoteTally
from eigen_ray.schema import Schema
from eigen_ray.storage import Location, PathLike
from eigen_ray.training.corpus import Corpus, VotedDocument, align_and_report
from eigen_ray.training.settings import TrainingSettings

log = logging.getLogger(__name__)


def init(folder: PathLike, *, starter: str | None = None) -> Path:
    """Make a document type: a copy of a starter, or a skeleton to fill in."""
    return starters.create_type(Path(folder), starter)


def load(model: PathLike) -> Extractor:
    """Load a model, a type or a starter. Call the result on a `Document` to get its record."""
    return Extractor(_open(model))


def read(
    documents: Documents, *, ocr: OcrSettings | None = None, options: RunOptions | None = None
) -> Iterator[Document]:
    """Give each input as a document, in order. One that cannot be read has an `error`."""
    with Runner(options) as runner:
        listing = list_documents(documents)
        step = Read(_ocr(ocr, listing), runner.options.limits, runner.work_folder())
        for table in runner.run(listing.inputs, [step]):
            yield from documents_from_arrow(table)


def read_to(
    documents: Documents,
    out: PathLike,
    *,
    ocr: OcrSettings | None = None,
    overwrite: bool = False,
    retry_failed: bool = False,
    options: RunOptions | None = None,
) -> Summary:
    """Read into a Parquet folder, or a .jsonl, .csv or .xlsx file. Calling it again resumes."""
    with Runner(options) as runner:
        location = Location.of(out)
        listing = list_documents(documents, exclude=location)
        manifest = Manifest(holds="documents", ocr=_ocr(ocr, listing))
        return _update(runner, location, listing, manifest, None, overwrite, retry_failed)


def extract(
    model: PathLike,
    documents: Documents,
    *,
    ocr: OcrSettings | None = None,
    options: RunOptions | None = None,
    summary: Summary | None = None,
) -> Iterator[Record]:
    """Give each input's record, in order, and count them in `summary` if one is passed."""
    with Runner(options) as runner:
        opened, listing, summary = _open(model), list_documents(documents), summary or Summary()
        summary.skipped += listing.skipped
        for record in _records(runner, opened, listing.inputs, ocr):
            summary.count(record.id, record.error)
            yield record


def extract_to(
    model: PathLike,
    documents: Documents,
    out: PathLike,
    *,
    ocr: OcrSettings | None = None,
    overwrite: bool = False,
    retry_failed: bool = False,
    options: RunOptions | None = None,
) -> Summary:
    """Extract into a Parquet folder, or a .jsonl, .csv or .xlsx file. Calling it again resumes."""
    with Runner(options) as runner:
        opened, location = _open(model), Location.of(out)
        listing = list_documents(documents, exclude=location)
        manifest = Manifest(holds="records", type=opened.kind.schema, ocr=ocr or opened.ocr)
        return _update(runner, location, listing, manifest, opened, overwrite, retry_failed)


def load_records(out: PathLike) -> Iterator[Record]:
    """The records in a Parquet folder that `extract_to` wrote."""
    store = Store(Location.of(out))
    store.expect("records")
    for table in store.tables():
        yield from records_from_arrow(table)


def analyse_rules(
    type: PathLike,
    documents: Documents,
    *,
    labels: PathLike | None = None,
    ocr: OcrSettings | None = None,
    options: RunOptions | None = None,
) -> RuleReport:
    """Each rule's coverage, overlap and conflict and, given labels, its precision."""
    with Runner(options) as runner:
        model, listing = _open(type), list_documents(documents)
        kind, limits = model.kind, runner.options.limits
        known = _labels(labels, kind.schema, listing) if labels else {}
        reading = Read(ocr or model.ocr, limits, runner.work_folder())
        tally, summary = VoteTally(kind.rules), Summary()
        for voted in _votes(runner, listing.inputs, reading, Vote(kind, limits), summary):
            label = known.get(voted.document.id)
            tally.add(voted.votes, align_and_report(label, voted.document, kind) if label else None)
        return tally.report(summary.errors)


def train(
    type: PathLike,
    documents: Documents,
    *,
    labels: PathLike,
    out: PathLike,
    settings: TrainingSettings | None = None,
    workers: int | None = None,
    ocr: OcrSettings | None = None,
    options: RunOptions | None = None,
) -> Summary:
    """Learn a model folder. Documents without a label are the unlabelled pool."""
    with Runner(options) as runner:
        kind, listing, folder = _open(type).kind, list_documents(documents), model_destination(out)
        known = _labels(labels, kind.schema, listing)
        fitter = Fitter(kind, settings or TrainingSettings(), workers, runner)
        settings, limits = fitter.settings, runner.options.limits
        work = runner.work_folder(Location.of(folder))
        assert work is not None, "there is an output to put it beside"

        summary = Summary(skipped=listing.skipped)
        inputs = _training_inputs(listing.inputs, known, settings, summary)
        reading = Read(_ocr(ocr, listing), limits, work)
        taught = kind.without_rules() if settings.method == "supervised" else kind
        voted = _votes(runner, inputs, reading, Vote(taught, limits), summary)
        corpus = Corpus(taught, voted, known)
        if settings.early_stopping and settings.trains_tagger:
            corpus.hold_out(settings.seed)
        card = ModelCard(
            type=kind.schema,
            method=settings.method,
            ocr=reading.ocr,
            conventions=dict(corpus.conventions()),
            thresholds=corpus.thresholds(),
            training=settings.model_dump()
            | {"labelled": len(corpus.labelled), "unlabelled": len(corpus.pool)},
        )
        with writing_model(folder, kind, card) as draft:
            fitter.fit(corpus, work, draft)
        return summary


def evaluate(
    model: PathLike,
    documents: Documents,
    *,
    labels: PathLike,
    metric: Metric | None = None,
    ocr: OcrSettings | None = None,
    options: RunOptions | None = None,
) -> Evaluation:
    """Extract from the documents that have a label, and score their records."""
    with Runner(options) as runner:
        opened, listing = _open(model), list_documents(documents)
        known = _labels(labels, opened.kind.schema, listing)
        records = _records(runner, opened, [i for i in listing.inputs if i.id in known], ocr)
        return score_records(records, known, opened.kind.schema, metric)


def _open(model: PathLike) -> Model:
    opened = Model.open(starters.locate(model))
    if opened.kind.schema.tables:
        log.warning("Tables are not extracted yet: records list them with no rows.")
    return opened


def _ocr(chosen: OcrSettings | None, listing: Listing) -> OcrSettings:
    return chosen or listing.ocr or OcrSettings()


def _labels(path: PathLike, schema: Schema, listing: Listing) -> dict[str, Label]:
    paths = {item.id: str(item.location) for item in listing.inputs}
    return match_labels(read_labels(path, schema), paths)


def _training_inputs(
    inputs: list[Input], labels: dict[str, Label], settings: TrainingSettings, summary: Summary
) -> list[Input]:
    """The labelled documents and a seeded sample of the rest; more would be read in vain."""
    pool = [item for item in inputs if item.id not in labels]
    pool.sort(key=lambda item: hashlib.sha256(f"{settings.seed} {item.id}".encode()).digest())
    size = 0 if settings.method == "supervised" else settings.pool_size
    if unused := {item.id for item in pool[size:]}:
        summary.skipped["beyond --pool-size" if size else "unlabelled"] = len(unused)
    return [item for item in inputs if item.id not in unused]


def _records(
    runner: Runner, model: Model, inputs: Sequence[Input], ocr: OcrSettings | None
) -> Iterator[Record]:
    limits = runner.options.limits
    steps = [Read(ocr or model.ocr, limits, runner.work_folder()), Extract(model, limits)]
    for table in runner.run(inputs, steps):
        yield from records_from_arrow(table)


def _votes(
    runner: Runner, inputs: Sequence[Input], reading: Read, voting: Vote, summary: Summary
) -> Iterator[VotedDocument]:
    for table in runner.run(inputs, [reading, voting]):
        for voted in voting.unpack(table):
            summary.count(voted.document.id, voted.document.error)
            if not voted.document.error:
                yield voted


def _update(
    runner: Runner,
    out: Location,
    listing: Listing,
    manifest: Manifest,
    model: Model | None,
    overwrite: bool,
    retry_failed: bool,
) -> Summary:
    work, limits = runner.work_folder(out), runner.options.limits
    assert work is not None, "there is an output to put it beside"
    reading = Read(manifest.ocr, limits, work, model.fingerprint if model else "")
    steps: list[Step] = [reading, Extract(model, limits)] if model else [reading]
    output = Output(out, work, manifest, listing, overwrite=overwrite)
    run = partial(runner.run, listing.inputs, steps)
    return output.update(run, reading.job, retry_failed=retry_failed)
