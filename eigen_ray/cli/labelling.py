"""The commands that help to get labels."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import eigen_ray
from eigen_ray.batch.summary import Summary
from eigen_ray.cli import arguments as given
from eigen_ray.cli.arguments import Shared, with_shared_options
from eigen_ray.cli.display import finish, say
from eigen_ray.storage import read_text


@with_shared_options
def pick(
    shared: Shared,
    model: given.Model,
    docs: given.Docs,
    count: Annotated[int, Option("--count", "-n", min=1)] = 10,
    labels: Annotated[str | None, Option(metavar="FILE", help="Those that you have.")] = None,
    pool_size: Annotated[int, Option(min=1, max=10_000, help="The most to compare.")] = 2000,
) -> None:
    """Print the ids of the documents to label next: varied ones, or those that a model doubts."""
    summary = Summary()
    ids = eigen_ray.pick(
        model,
        docs,
        count=count,
        labels=labels,
        pool_size=pool_size,
        ocr=shared.ocr_settings,
        options=shared.options,
        summary=summary,
    )
    sys.stdout.buffer.write("".join(f"{id}\n" for id in ids).encode())
    finish(summary.errors, f"Only {len(ids)} are left to label." if len(ids) < count else "")


@with_shared_options
def export_tasks(
    shared: Shared,
    model: given.Model,
    docs: given.Docs,
    out: Annotated[Path, Option(metavar="DIR", help="A new folder.")],
    ids: Annotated[str | None, Option(metavar="FILE", help="Only these, as pick prints.")] = None,
) -> None:
    """Write a labelling configuration, and tasks with page images and the model's values."""
    chosen = set(filter(None, map(str.strip, read_text(ids).splitlines()))) if ids else None
    summary = eigen_ray.export_tasks(
        model, docs, out, ids=chosen, ocr=shared.ocr_settings, options=shared.options
    )
    finish(summary.errors, f"Give Label Studio config.xml and tasks.json in {out}. {summary}.")


def import_labels(
    model: given.Model,
    export: Annotated[str, Argument(metavar="EXPORT.json", help="As JSON or JSON-MIN.")],
    out: Annotated[str, Option(metavar="FILE.jsonl", help="A new label file.")],
) -> None:
    """Turn Label Studio's export into labels."""
    say(f"Wrote labels for {eigen_ray.import_labels(model, export, out)} documents to {out}.")
