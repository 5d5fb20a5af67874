"""Reading documents, and extracting their records."""

from collections.abc import Iterator
from functools import partial

from eigen_ray.api.arguments import ocr_for, open_model
from eigen_ray.batch.listing import Documents, Listing, list_documents
from eigen_ray.batch.output import Output
from eigen_ray.batch.steps import Extract, Read, Step
from eigen_ray.batch.store import Manifest, Store
from eigen_ray.batch.summary import Summary
from eigen_ray.cluster.options import RunOptions
from eigen_ray.cluster.runner import Runner
from eigen_ray.document import Document, documents_from_arrow
from eigen_ray.extraction.extractor import Extractor
from eigen_ray.extraction.model import Model
from eigen_ray.reading.limits import Limits
from eigen_ray.reading.ocr import OcrSettings
from eigen_ray.record import Record, records_from_arrow
from eigen_ray.reports.album import Album
from eigen_ray.reports.overlays import MOST_RECORDS, overlay_page
from eigen_ray.reports.rendering import report_destination
from eigen_ray.storage import Location, PathLike


def load(model: PathLike) -> Extractor:
    """Load a model, a type or a starter. Call the result on a `Document` to get its record."""
    return Extractor(open_model(model))


def read(
    documents: Documents, *, ocr: OcrSettings | None = None, options: RunOptions | None = None
) -> Iterator[Document]:
    """Give each input as a document, in order. One that cannot be read has an `error`."""
    with Runner(options) as runner:
        listing = list_documents(documents)
        step = Read(ocr_for(ocr, listing), runner.options.limits, runner.work_folder())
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
        manifest = Manifest(holds="documents", ocr=ocr_for(ocr, listing))
        return _update(runner, location, listing, manifest, None, overwrite, retry_failed)[0]


def extract(
    model: PathLike,
    documents: Documents,
    *,
    ocr: OcrSettings | None = None,
    options: RunOptions | None = None,
    summary: Summary | None = None,
    report: PathLike | None = None,
) -> Iterator[Record]:
    """Give each input's record, in order, and count them in `summary` if one is passed."""
    with Runner(options) as runner:
        opened, listing = open_model(model), list_documents(documents)
        summary = summary or Summary()
        summary.skipped += listing.skipped
        page = report_destination(report) if report else None
        first: list[Record] = []
        limits = runner.options.limits
        steps = [Read(ocr or opened.ocr, limits, runner.work_folder()), Extract(opened, limits)]
        for table in runner.run(listing.inputs, steps):
            for record in records_from_arrow(table):
                summary.count(record.id, record.error)
                first += [record] * (len(first) < MOST_RECORDS)
                yield record
        if page:
            _draw(first, opened, listing, limits, page)


def extract_to(
    model: PathLike,
    documents: Documents,
    out: PathLike,
    *,
    ocr: OcrSettings | None = None,
    overwrite: bool = False,
    retry_failed: bool = False,
    report: PathLike | None = None,
    options: RunOptions | None = None,
) -> Summary:
    """Extract into a Parquet folder, or a .jsonl, .csv or .xlsx file. Calling it again resumes."""
    with Runner(options) as runner:
        opened, location = open_model(model), Location.of(out)
        listing = list_documents(documents, exclude=location)
        manifest = Manifest(holds="records", type=opened.kind.schema, ocr=ocr or opened.ocr)
        page = report_destination(report) if report else None
        summary, store = _update(
            runner, location, listing, manifest, opened, overwrite, retry_failed
        )
        if page:
            tables = store.tables(item.id for item in listing.inputs[:MOST_RECORDS])
            first = [record for table in tables for record in records_from_arrow(table)]
            _draw(first, opened, listing, runner.options.limits, page)
        return summary


def load_records(out: PathLike) -> Iterator[Record]:
    """The records in a Parquet folder that `extract_to` wrote."""
    store = Store(Location.of(out))
    store.expect("records")
    for table in store.tables():
        yield from records_from_arrow(table)


def _update(
    runner: Runner,
    out: Location,
    listing: Listing,
    manifest: Manifest,
    model: Model | None,
    overwrite: bool,
    retry_failed: bool,
) -> tuple[Summary, Store]:
    work, limits = runner.work_folder(out), runner.options.limits
    assert work is not None, "there is an output to put it beside"
    reading = Read(manifest.ocr, limits, work, model.fingerprint if model else "")
    steps: list[Step] = [reading, Extract(model, limits)] if model else [reading]
    output = Output(out, work, manifest, listing, overwrite=overwrite)
    run = partial(runner.run, listing.inputs, steps)
    return output.update(run, reading.job, retry_failed=retry_failed), output.store


def _draw(
    first: list[Record], model: Model, listing: Listing, limits: Limits, page: Location
) -> None:
    schema, count = model.kind.schema, len(listing.inputs)
    caption = f"The first {len(first)} of {count} documents. " * (len(first) < count)
    caption += "Point at a value or a box to see its other half."
    with Album(listing.inputs, limits) as album:
        page.write(
            overlay_page(f"Records of {schema.name}", caption, first, schema, album).encode()
        )
