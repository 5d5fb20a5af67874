"""Choosing documents to label, and labelling them in Label Studio."""

import json
from collections.abc import Collection
from pathlib import Path

from eigen_ray.api.arguments import labels_for, open_model
from eigen_ray.batch.inputs import sample_inputs
from eigen_ray.batch.listing import Documents, list_documents
from eigen_ray.batch.steps import Extract, Read
from eigen_ray.batch.summary import Summary
from eigen_ray.cluster.options import RunOptions
from eigen_ray.cluster.runner import Runner
from eigen_ray.document import documents_from_arrow
from eigen_ray.errors import EigenRayError
from eigen_ray.labelling import picking
from eigen_ray.labelling.exports import read_export
from eigen_ray.labelling.importing import labels_of
from eigen_ray.labelling.tasks import configuration, tasks_of
from eigen_ray.reading.ocr import OcrSettings
from eigen_ray.reports.album import Album
from eigen_ray.storage import Location, PathLike, replacing_folder

_MOST_PAGES = 1000  # Their pictures then near the 250 MB that Label Studio takes at once.


def pick(
    model: PathLike,
    documents: Documents,
    *,
    count: int = 10,
    labels: PathLike | None = None,
    pool_size: int = 2000,
    ocr: OcrSettings | None = None,
    options: RunOptions | None = None,
    summary: Summary | None = None,
) -> list[str]:
    """The ids of the documents to label next, best first, out of a sample of `pool_size`."""
    with Runner(options) as runner:
        opened, listing = open_model(model), list_documents(documents)
        summary = summary or Summary()
        known = labels_for(labels, opened.kind.schema, listing) if labels else {}
        limits, seen = runner.options.limits, set(opened.card.labelled)
        step = picking.Profiling(opened, limits)
        inputs = sample_inputs(listing.inputs, known, max(pool_size, count), seed=0)
        tables = runner.run(inputs, [Read(ocr or opened.ocr, limits, runner.work_folder()), step])
        profiles = [profile for table in tables for profile in step.unpack(table)]
        for profile in profiles:
            summary.count(profile.id, profile.error)
        labelled = [each for each in profiles if each.id in known or each.digest in seen]
        seen.update(each.digest for each in labelled)
        pool = {each.digest: each for each in reversed(profiles) if each.digest not in seen}
        return picking.pick(sorted(pool.values(), key=lambda each: each.id), labelled, count)


def export_tasks(
    model: PathLike,
    documents: Documents,
    out: PathLike,
    *,
    ids: Collection[str] | None = None,
    ocr: OcrSettings | None = None,
    options: RunOptions | None = None,
) -> Summary:
    """Write `config.xml` and `tasks.json` for Label Studio, with the model's values marked."""
    folder = Path(out).expanduser().absolute()
    if Location.of(folder).is_occupied():
        raise EigenRayError(f"{folder} is not empty. Choose another --out.")
    with Runner(options) as runner:
        opened, listing, summary = open_model(model), list_documents(documents), Summary()
        inputs = [item for item in listing.inputs if ids is None or item.id in ids]
        if unknown := set(ids or ()) - {item.id for item in inputs}:
            raise EigenRayError(f"No document has the id {min(unknown)!r}. Check --ids.")
        limits, schema = runner.options.limits, opened.kind.schema
        tasks: list[object] = []
        _expect_few(len(inputs))
        album, extracting = runner.enter_context(Album(inputs, limits)), Extract(opened, limits)
        runner.callback(extracting.child.close)
        for table in runner.run(inputs, [Read(ocr or opened.ocr, limits, runner.work_folder())]):
            read = list(documents_from_arrow(table))
            for document, record in zip(read, extracting.records(read), strict=True):
                _expect_few(len(tasks) + len(document.pages))
                pictures = album.pages(document.id, range(1, len(document.pages) + 1))
                drawn = len(pictures) == len(document.pages)
                summary.count(
                    document.id, record.error or (None if drawn else "failed: no picture")
                )
                tasks += tasks_of(document, record, pictures, schema) if drawn else ()
    with replacing_folder(folder) as draft:
        draft.chmod(0o700)
        (draft / "config.xml").write_text(configuration(schema), "utf-8")
        (draft / "tasks.json").write_text(json.dumps(tasks), "utf-8")
    return summary


def import_labels(model: PathLike, export: PathLike, out: PathLike) -> int:
    """Turn Label Studio's export into a label file, and give the number of documents in it."""
    location, card = Location.of(out), open_model(model).card
    if location.is_occupied() or not location.name.lower().endswith(".jsonl"):
        raise EigenRayError(f"Give --out a .jsonl file that does not exist yet, not {location}.")
    if not (pages := read_export(export)):
        raise EigenRayError(f"No task in {export} was submitted. Submit some, and export again.")
    lines = [json.dumps(label, ensure_ascii=False) + "\n" for label in labels_of(pages, card)]
    location.write("".join(lines).encode())
    return len(lines)


def _expect_few(pages: int) -> None:
    if not 0 < pages <= _MOST_PAGES:
        raise EigenRayError(
            f"An export takes 1 to {_MOST_PAGES} pages. Choose some with `pick` and --ids."
        )
