"""The commands that read and extract."""

import io
import sys
from typing import Annotated

import eigen_ray
from eigen_ray.batch.summary import Summary
from eigen_ray.cli import arguments as given
from eigen_ray.cli.arguments import Shared, with_shared_options
from eigen_ray.cli.display import finish


@with_shared_options
def read(
    shared: Shared,
    docs: given.Docs,
    out: Annotated[str, given.OUT],
    overwrite: given.Overwrite = False,
    retry_failed: given.RetryFailed = False,
) -> None:
    """Read documents into words and boxes, once, for the other commands to use."""
    summary = eigen_ray.read_to(
        docs,
        out,
        ocr=shared.ocr_settings,
        overwrite=overwrite,
        retry_failed=retry_failed,
        options=shared.options,
    )
    finish(summary.errors, f"{summary}.")


@with_shared_options
def extract(
    shared: Shared,
    model: given.Model,
    docs: given.Docs,
    out: Annotated[str | None, given.OUT] = None,
    overwrite: given.Overwrite = False,
    retry_failed: given.RetryFailed = False,
    report: given.Report = None,
) -> None:
    """Extract records, to standard output as JSON Lines or to --out. Run it again to resume."""
    ocr, options = shared.ocr_settings, shared.options
    if out is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        summary = Summary()
        for record in eigen_ray.extract(
            model, docs, ocr=ocr, options=options, summary=summary, report=report
        ):
            print(record.to_json(), flush=True)
    else:
        summary = eigen_ray.extract_to(
            model,
            docs,
            out,
            ocr=ocr,
            overwrite=overwrite,
            retry_failed=retry_failed,
            report=report,
            options=options,
        )
    finish(summary.errors, f"{summary}.")
