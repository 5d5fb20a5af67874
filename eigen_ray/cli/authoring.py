"""The commands that make a type and measure its rules."""

import dataclasses
import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import eigen_ray
from eigen_ray.cli import arguments as given
from eigen_ray.cli.arguments import Shared, with_shared_options
from eigen_ray.cli.display import finish, say
from eigen_ray.cli.tables import show_evaluation, show_rules
from eigen_ray.errors import EigenRayError
from eigen_ray.starters import starter_names
from eigen_ray.starters.samples import Form, Split

_STARTERS = ", ".join(starter_names())


def demo(
    folder: Annotated[Path, Argument(metavar="[DIR]")] = Path("demo"),
    address: given.Address = None,
    verbose: given.Verbose = False,
) -> None:
    """Generate receipts, train on six labels, and extract from unseen ones."""
    from eigen_ray.demo import Demo

    run = Demo(folder)
    run.generate()
    say(f"Training on {run.labelled} labelled and {run.unlabelled} unlabelled generated receipts.")
    for name, evaluation in run.run(Shared(address=address, verbose=verbose).options).items():
        show_evaluation(evaluation, name.capitalize())
        print()
    say(f"Open {run.page} to see the values on their pages.")


def init(
    folder: Annotated[Path, Argument(metavar="DIR")],
    starter: Annotated[str | None, Option("--from", help=f"To copy: {_STARTERS}.")] = None,
) -> None:
    """Make a document type: a folder with type.yaml and rules.py."""
    eigen_ray.init(folder, starter=starter)
    say(f"List your fields in {folder / 'type.yaml'}, and what you know in {folder / 'rules.py'}.")


def samples(
    starter: Annotated[str, Argument(metavar="STARTER", help=f"One of {_STARTERS}.")],
    folder: Annotated[Path, Argument(metavar="DIR")],
    count: Annotated[int, Option(min=1)] = 20,
    split: Annotated[Split, Option(help="No test layout is a train layout.")] = "train",
    form: Form = "scans",
) -> None:
    """Make up documents of a starter's type, with their labels."""
    documents, labels = eigen_ray.generate_samples(
        starter, folder, count=count, split=split, form=form
    )
    say(f"Wrote {documents} and {labels}.")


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
    report: given.Report = None,
) -> None:
    """Show each rule's coverage, overlap, conflict and, given labels, precision."""
    if suggest:
        if labels is None:
            raise EigenRayError("--suggest learns from labelled documents. Give --labels.")
        ocr, options = shared.ocr_settings, shared.options
        source = eigen_ray.suggest_rules(type, docs, labels=labels, ocr=ocr, options=options)
        sys.stdout.buffer.write(f"\n\n{source}".encode() if source else b"")
        finish({}, "" if source else "No caption, shape or position recurs. Label more documents.")
    analysis = eigen_ray.analyse_rules(
        type, docs, labels=labels, report=report, ocr=shared.ocr_settings, options=shared.options
    )
    if as_json:
        print(json.dumps(dataclasses.asdict(analysis)))
    else:
        show_rules(analysis)
    finish(analysis.failed)
