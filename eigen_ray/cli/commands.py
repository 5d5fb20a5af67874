"""The commands."""

import dataclasses
import io
import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from eigen_ray import api
from eigen_ray.batch.summary import Summary
from eigen_ray.cli import arguments as given
from eigen_ray.cli.arguments import Shared, with_shared_options
from eigen_ray.cli.display import say, show_errors, show_evaluation, show_rules, stop_progress
from eigen_ray.cli.training import Training
from eigen_ray.demo import Demo
from eigen_ray.errors import EigenRayError
from eigen_ray.evaluation.metrics import Metric
from eigen_ray.starters import starter_names
from eigen_ray.starters.samples import Form, Split

app = Typer(
    help="Extract typed fields from scans and PDFs, learnt from a few labels and rules.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
_STARTERS = ", ".join(starter_names())


@app.command()
def demo(
    folder: Annotated[Path, Argument(metavar="[DIR]")] = Path("demo"),
    address: given.Address = None,
    verbose: given.Verbose = False,
) -> None:
    """Generate receipts, train on six labels, and extract from unseen ones."""
    run = Demo(folder)
    run.generate()
    say(f"Training on {run.labelled} labelled and {run.unlabelled} unlabelled generated receipts.")
    for name, evaluation in run.run(Shared(address=address, verbose=verbose).options).items():
        show_evaluation(evaluation, name.capitalize())
        print()
    say(f"Open {run.page} to see the values on their pages.")


@app.command()
def init(
    folder: Annotated[Path, Argument(metavar="DIR")],
    starter: Annotated[str | None, Option("--from", help=f"To copy: {_STARTERS}.")] = None,
) -> None:
    """Make a document type: a folder with type.yaml and rules.py."""
    api.init(folder, starter=starter)
    say(f"List your fields in {folder / 'type.yaml'}, and what you know in {folder / 'rules.py'}.")


@app.command()
def samples(
    starter: Annotated[str, Argument(metavar="STARTER", help=f"One of {_STARTERS}.")],
    folder: Annotated[Path, Argument(metavar="DIR")],
    count: Annotated[int, Option(min=1)] = 20,
    split: Annotated[Split, Option(help="No test layout is a train layout.")] = "train",
    form: Form = "scans",
) -> None:
    """Make up documents of a starter's type, with their labels."""
    documents, labels = api.generate_samples(starter, folder, count=count, split=split, form=form)
    say(f"Wrote {documents} and {labels}.")


@app.command()
@with_shared_options
def read(
    shared: Shared,
    docs: given.Docs,
    out: Annotated[str, given.OUT],
    overwrite: given.Overwrite = False,
    retry_failed: given.RetryFailed = False,
) -> None:
    """Read documents into words and boxes, once, for the other commands to use."""
    summary = api.read_to(
        docs,
        out,
        ocr=shared.ocr_settings,
        overwrite=overwrite,
        retry_failed=retry_failed,
        options=shared.options,
    )
    _finish(summary.errors, f"{summary}.")


@app.command()
@with_shared_options
def rules(
    shared: Shared,
    type: given.Type,
    docs: given.Docs,
    labels: Annotated[str | None, given.LABELS] = None,
    suggest: Annotated[
        bool, Option("--suggest", help="Print rules learnt from the labels, as Python.")
    ] = False,
    as_json: given.Json = False,
) -> None:
    """Show each rule's coverage, overlap, conflict and, given labels, precision."""
    if suggest:
        if labels is None:
            raise EigenRayError("--suggest learns from labelled documents. Give --labels.")
        ocr, options = shared.ocr_settings, shared.options
        source = api.suggest_rules(type, docs, labels=labels, ocr=ocr, options=options)
        sys.stdout.buffer.write(f"\n\n{source}".encode() if source else b"")
        _finish({}, "" if source else "No caption, shape or position recurs. Label more documents.")
    report = api.analyse_rules(
        type, docs, labels=labels, ocr=shared.ocr_settings, options=shared.options
    )
    if as_json:
        print(json.dumps(dataclasses.asdict(report)))
    else:
        show_rules(report)
    _finish(report.failed)


@app.command()
@with_shared_options
def train(
    shared: Shared,
    training: Training,
    type: given.Type,
    docs: given.Docs,
    labels: Annotated[str, given.LABELS],
    out: Annotated[Path, Option(metavar="MODEL", help="The model folder to write.")],
) -> None:
    """Learn a model. Documents without a label are the unlabelled pool."""
    summary = api.train(
        type,
        docs,
        labels=labels,
        out=out,
        sources=training.source or (),
        settings=training.settings,
        workers=training.workers,
        ocr=shared.ocr_settings,
        options=shared.options,
    )
    _finish(summary.errors, f"Wrote {out}. Documents: {summary}.")


@app.command()
@with_shared_options
def train_many(
    shared: Shared,
    training: Training,
    targets: Annotated[
        list[Path], Argument(metavar="TARGET.yaml...", help="Files like those of --source.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="Gets a model folder for each target.")],
) -> None:
    """Train one shared stage, then a model for each of several types, side by side."""
    summary = api.train_many(
        targets,
        out=out,
        sources=training.source or (),
        settings=training.settings,
        workers=training.workers,
        ocr=shared.ocr_settings,
        options=shared.options,
    )
    _finish(summary.errors, f"Wrote {len(targets)} models in {out}. Documents: {summary}.")


@app.command()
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
) -> None:
    """Score a model on labelled documents."""
    evaluation = api.evaluate(
        model, docs, labels=labels, metric=metric, ocr=shared.ocr_settings, options=shared.options
    )
    if as_json:
        print(json.dumps(evaluation.to_dict()))
    else:
        show_evaluation(evaluation)
    _finish(evaluation.errors)


@app.command()
@with_shared_options
def extract(
    shared: Shared,
    model: given.Model,
    docs: given.Docs,
    out: Annotated[str | None, given.OUT] = None,
    overwrite: given.Overwrite = False,
    retry_failed: given.RetryFailed = False,
) -> None:
    """Extract records, to standard output as JSON Lines or to --out. Run it again to resume."""
    ocr, options = shared.ocr_settings, shared.options
    if out is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        summary = Summary()
        for record in api.extract(model, docs, ocr=ocr, options=options, summary=summary):
            print(record.to_json(), flush=True)
    else:
        summary = api.extract_to(
            model,
            docs,
            out,
            ocr=ocr,
            overwrite=overwrite,
            retry_failed=retry_failed,
            options=options,
        )
    _finish(summary.errors, f"{summary}.")


def _finish(errors: Mapping[str, str], closing: str = "") -> None:
    stop_progress()
    show_errors(errors)
    if closing:
        say(closing)
    raise Exit(1 if errors else 0)
