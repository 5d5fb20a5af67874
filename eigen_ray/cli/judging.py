"""The commands that score, calibrate and explain a model."""

import dataclasses
import json
from typing import Annotated

from typer import Argument, Option

import eigen_ray
from eigen_ray.cli import arguments as given
from eigen_ray.cli.arguments import Shared, with_shared_options
from eigen_ray.cli.display import finish
from eigen_ray.cli.tables import show_evaluation, show_explanation
from eigen_ray.evaluation.metrics import Metric


@with_shared_options
def evaluate(
    shared: Shared,
    model: given.Model,
    docs: given.Docs,
    labels: Annotated[str, given.LABELS],
    metric: Annotated[
        Metric | None, Option(help="What must match.", show_default="as the labels are")
    ] = None,
    as_json: given.Json = False,
    report: given.Report = None,
) -> None:
    """Score a model on labelled documents."""
    evaluation = eigen_ray.evaluate(
        model,
        docs,
        labels=labels,
        metric=metric,
        report=report,
        ocr=shared.ocr_settings,
        options=shared.options,
    )
    if as_json:
        print(json.dumps(evaluation.to_dict()))
    else:
        show_evaluation(evaluation)
    finish(evaluation.errors)


@with_shared_options
def calibrate(
    shared: Shared,
    model: given.Model,
    docs: given.Docs,
    labels: Annotated[str, given.LABELS],
    precision: Annotated[float, Option(help="Of the values that need no review.")] = 0.95,
    certainty: Annotated[float, Option(help="With which the labels must show it.")] = 0.9,
) -> None:
    """Set which values need review, from labels that the model was not trained on."""
    found = eigen_ray.calibrate(
        model,
        docs,
        labels=labels,
        precision=precision,
        certainty=certainty,
        ocr=shared.ocr_settings,
        options=shared.options,
    )
    finish(
        {},
        f"Calibrated {model}. {found.passed} of {found.values} values "
        f"({found.passed / found.values:.0%}) pass unreviewed, from a confidence of "
        f"{found.threshold:.3f}. With {100 * certainty:g}% certainty, at least "
        f"{100 * precision:g}% of such values are right.",
    )


@with_shared_options
def explain(
    shared: Shared,
    model: given.Model,
    doc: Annotated[str, Argument(metavar="DOC", help="A document, or several with --id.")],
    field: Annotated[str, Option(metavar="NAME", help="A field, or a column like items.amount.")],
    id: Annotated[str | None, Option(help="Which document, where DOC has several.")] = None,
    as_json: given.Json = False,
) -> None:
    """Show the candidates, votes, scores and checks behind a value."""
    explanation = eigen_ray.explain(
        model, doc, field=field, id=id, ocr=shared.ocr_settings, options=shared.options
    )
    if as_json:
        print(json.dumps(dataclasses.asdict(explanation)))
    else:
        show_explanation(explanation)
