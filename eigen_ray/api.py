"""The public functions. Each command is one of them, with arguments and messages around it."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from eigen_ray import starters
from eigen_ray.batch.listing import Documents, Listing, list_documents
from eigen_ray.batch.output import Output
from eigen_ray.batch.steps import Extract, Read, Step
from eigen_ray.batch.store import Manifest, Store
from eigen_ray.batch.studies import Assess, Vote
from eigen_ray.batch.summary import Summary
from eigen_ray.cluster.learning import Pile, learn, suggest, votes
from eigen_ray.cluster.options import RunOptions
from eigen_ray.cluster.runner import Runner
from eigen_ray.document import Document, documents_from_arrow
from eigen_ray.errors import EigenRayError
from eigen_ray.evaluation.assessment import sum_up
from eigen_ray.evaluation.metrics import Evaluation, Metric, metric_for
from eigen_ray.extraction.extractor import Extractor
from eigen_ray.extraction.model import Model, model_destination
from eigen_ray.labels.files import match_labels, read_labels
from eigen_ray.labels.label import Label
from eigen_ray.reading.ocr import OcrSettings
from eigen_ray.record import Record, records_from_arrow
from eigen_ray.rules.analysis import RuleReport, VoteTally
from eigen_ray.schema import Schema
from eigen_ray.starters.samples import Form, Split, write_samples
from eigen_ray.storage import Location, PathLike
from eigen_ray.training.settings import TrainingSettings
from eigen_ray.training.sources import Source


def init(folder: PathLike, *, starter: str | None = None) -> Path:
    """Make a document type: a copy of a starter, or a skeleton to fill in."""
    return starters.create_type(Path(folder), starter)


def generate_samples(
    starter: str, folder: PathLike, *, count: int = 20, split: Split = "train", form: Form = "scans"
) -> tuple[Path, Path]:
    """Make up documents of a starter's type. Gives the paths of the documents and their labels."""
    return write_samples(starter, Path(folder), range(count), split, form)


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
        limits = runner.options.limits
        steps = [Read(ocr or opened.ocr, limits, runner.work_folder()), Extract(opened, limits)]
        for table in runner.run(listing.inputs, steps):
            for record in records_from_arrow(table):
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
        model, listing, summary = _open(type), list_documents(documents), Summary()
        known = _labels(labels, model.kind.schema, listing) if labels else {}
        pile = Pile(model.kind, listing, known, ocr or model.ocr)
        voting, tally = Vote(model.kind, known, runner.options.limits), VoteTally(model.kind.rules)
        for voted in votes(runner, pile, listing.inputs, voting, runner.work_folder(), summary):
            tally.add(voted.votes, voted.alignment)
        return tally.report(summary.errors)


def suggest_rules(
    type: PathLike,
    documents: Documents,
    *,
    labels: PathLike,
    ocr: OcrSettings | None = None,
    options: RunOptions | None = None,
) -> str:
    """Python source with rules learnt from the labels. It can be appended to `rules.py`."""
    with Runner(options) as runner:
        pile = _pile(Source(type, documents, labels), ocr)
        return suggest(runner, pile, runner.work_folder(), only_unruled=False)


def train(
    type: PathLike,
    documents: Documents,
    *,
    labels: PathLike,
    out: PathLike,
    sources: Sequence[Source | PathLike] = (),
    settings: TrainingSettings | None = None,
    workers: int | None = None,
    ocr: OcrSettings | None = None,
    options: RunOptions | None = None,
) -> Summary:
    """Learn a model folder. Documents without a label are the unlabelled pool.

    `sources` are other labelled types to learn from, or the YAML files that name them.
    """
    with Runner(options) as runner:
        targets = {model_destination(out): _pile(Source(type, documents, labels), ocr)}
        return _learn(runner, targets, sources, settings, workers, ocr, next(iter(targets)))


def train_many(
    targets: Sequence[Source | PathLike],
    *,
    out: PathLike,
    sources: Sequence[Source | PathLike] = (),
    settings: TrainingSettings | None = None,
    workers: int | None = None,
    ocr: OcrSettings | None = None,
    options: RunOptions | None = None,
) -> Summary:
    """Train the shared stage once, then each target's model side by side, as `out`/its name."""
    with Runner(options) as runner:
        piles: dict[Path, Pile] = {}
        for pile in (_pile(Source.of(target), ocr) for target in targets):
            name = pile.kind.schema.name
            if piles.setdefault(model_destination(f"{out}/{name}"), pile) is not pile:
                raise EigenRayError(
                    f"Two targets are called {name!r}. Rename one in its type.yaml."
                )
        if not piles:
            raise EigenRayError("There is nothing to train. Name a target.")
        return _learn(runner, piles, sources, settings, workers, ocr, Path(out))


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
        metric, limits = metric or metric_for(known), runner.options.limits
        assessing = Assess(opened, known, metric, limits)
        steps = [Read(ocr or opened.ocr, limits, runner.work_folder()), assessing]
        tables = runner.run([item for item in listing.inputs if item.id in known], steps)
        return sum_up(
            chain.from_iterable(map(assessing.unpack, tables)), known, opened.kind.schema, metric
        )


def _open(model: PathLike) -> Model:
    return Model.open(starters.locate(model))


def _ocr(chosen: OcrSettings | None, listing: Listing) -> OcrSettings:
    return chosen or listing.ocr or OcrSettings()


def _labels(path: PathLike, schema: Schema, listing: Listing) -> dict[str, Label]:
    paths = {item.id: str(item.location) for item in listing.inputs}
    return match_labels(read_labels(path, schema), paths)


def _pile(source: Source, ocr: OcrSettings | None) -> Pile:
    kind, listing = _open(source.type).kind, list_documents(source.docs)
    return Pile(kind, listing, _labels(source.labels, kind.schema, listing), _ocr(ocr, listing))


def _learn(
    runner: Runner,
    targets: dict[Path, Pile],
    sources: Sequence[Source | PathLike],
    settings: TrainingSettings | None,
    workers: int | None,
    ocr: OcrSettings | None,
    out: Path,
) -> Summary:
    settings = settings or TrainingSettings()
    settings.expect_sources(len(sources))
    piles = [_pile(Source.of(source), ocr) for source in sources if settings.transfer != "scratch"]
    work = runner.work_folder(Location.of(out))
    assert work is not None, "there is an output to put it beside"
    return learn(runner, targets, piles, settings, workers, work)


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
