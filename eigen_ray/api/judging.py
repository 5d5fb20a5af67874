"""How far a model can be trusted, and why it answers as it does."""

import logging
from itertools import chain

from eigen_ray.api.arguments import labels_for, open_model
from eigen_ray.batch.listing import Documents, Listing, list_documents
from eigen_ray.batch.steps import Read
from eigen_ray.batch.studies import Assess, Explain
from eigen_ray.cluster.options import RunOptions
from eigen_ray.cluster.runner import Runner
from eigen_ray.errors import EigenRayError
from eigen_ray.evaluation import calibration
from eigen_ray.evaluation.assessment import Assessment, sum_up
from eigen_ray.evaluation.metrics import Evaluation, Metric, metric_for
from eigen_ray.extraction.confidence import Calibration
from eigen_ray.extraction.explanation import Explanation
from eigen_ray.extraction.model import CARD, Model
from eigen_ray.labels.label import Label
from eigen_ray.reading.ocr import OcrSettings
from eigen_ray.reports.album import Album
from eigen_ray.reports.evaluation import evaluation_page
from eigen_ray.reports.rendering import report_destination
from eigen_ray.storage import PathLike

log = logging.getLogger(__name__)


def evaluate(
    model: PathLike,
    documents: Documents,
    *,
    labels: PathLike,
    metric: Metric | None = None,
    report: PathLike | None = None,
    ocr: OcrSettings | None = None,
    options: RunOptions | None = None,
) -> Evaluation:
    """Extract from the documents that have a label, and score their records."""
    with Runner(options) as runner:
        page = report_destination(report) if report else None
        opened, listing = open_model(model), list_documents(documents)
        schema = opened.kind.schema
        known = labels_for(labels, schema, listing)
        metric = metric or metric_for(known)
        assessments = _assess(runner, opened, listing, known, metric, ocr)
        evaluation = sum_up(assessments, known, schema, metric)
        if seen := sum(each.trained_on for each in assessments):
            log.warning("The model was trained on %d of these documents, which flatters it.", seen)
        if page:
            with Album(listing.inputs, runner.options.limits) as album:
                page.write(evaluation_page(evaluation, assessments, known, schema, album).encode())
        return evaluation


def calibrate(
    model: PathLike,
    documents: Documents,
    *,
    labels: PathLike,
    precision: float = 0.95,
    certainty: float = 0.9,
    ocr: OcrSettings | None = None,
    options: RunOptions | None = None,
) -> Calibration:
    """Make a model's confidence a probability, and set which values need review.

    With some `certainty`, at least `precision` of the others are right. If the labels cannot show
    that, the model stays as it was, and the error says how many more it would take.
    """
    if not (0 < precision < 1 and 0 < certainty < 1):
        raise EigenRayError("--precision and --certainty are shares below 1, such as 0.95.")
    with Runner(options) as runner:
        opened, listing = open_model(model), list_documents(documents)
        if not (opened.folder / CARD).exists():
            raise EigenRayError(
                f"{model} is a type, with no model to keep a calibration in. "
                "`train --method rules` makes one of its rules alone."
            )
        known = labels_for(labels, opened.kind.schema, listing)
        assessments = _assess(runner, opened, listing, known, metric_for(known), ocr)
        fresh = [each for each in assessments if not each.trained_on]
        for record in (each.record for each in fresh if each.record.error):
            log.warning("%s is left out: %s", record.id, record.error)
        if not fresh:
            raise EigenRayError("The model was trained on all these labels. Label other documents.")
        if seen := len(assessments) - len(fresh):
            log.warning("%d documents are left out, as the model was trained on them.", seen)
        # Copies of one document are one piece of evidence.
        distinct = {each.digest: each.trials for each in fresh if not each.record.error}
        found = calibration.calibrate(list(distinct.values()), precision, certainty)
        opened.amend(opened.card.model_copy(update={"calibration": found}))
        return found


def explain(
    model: PathLike,
    documents: Documents,
    *,
    field: str,
    id: str | None = None,
    ocr: OcrSettings | None = None,
    options: RunOptions | None = None,
) -> Explanation:
    """The candidates, votes, scores and checks behind a field. `id` picks one of many documents."""
    with Runner(options) as runner:
        opened, listing = open_model(model), list_documents(documents)
        if field not in opened.kind.schema.classes:
            choices = ", ".join(opened.kind.schema.classes)
            raise EigenRayError(f"No field {field!r}. Choose from {choices}.")
        inputs = [item for item in listing.inputs if id in (None, item.id)]
        if len(inputs) != 1:
            raise EigenRayError(
                f"Explain takes one document, and {len(inputs)} fit. "
                f"Give --id one like {listing.inputs[0].id!r}."
            )
        limits = runner.options.limits
        step = Explain(opened, field, limits)
        (table,) = runner.run(inputs, [Read(ocr or opened.ocr, limits, runner.work_folder()), step])
        return next(step.unpack(table))


def _assess(
    runner: Runner,
    model: Model,
    listing: Listing,
    labels: dict[str, Label],
    metric: Metric,
    ocr: OcrSettings | None,
) -> list[Assessment]:
    limits = runner.options.limits
    assessing = Assess(model, labels, metric, limits)
    steps = [Read(ocr or model.ocr, limits, runner.work_folder()), assessing]
    tables = runner.run([item for item in listing.inputs if item.id in labels], steps)
    return list(chain.from_iterable(map(assessing.unpack, tables)))
