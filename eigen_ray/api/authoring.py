"""Making a document type, and working on its rules."""

from pathlib import Path

from eigen_ray import starters
from eigen_ray.api.arguments import labels_for, open_model, pile_of
from eigen_ray.batch.listing import Documents, list_documents
from eigen_ray.batch.studies import Vote
from eigen_ray.batch.summary import Summary
from eigen_ray.cluster.learning import Pile, suggest, votes
from eigen_ray.cluster.options import RunOptions
from eigen_ray.cluster.runner import Runner
from eigen_ray.reading.ocr import OcrSettings
from eigen_ray.reports.album import Album
from eigen_ray.reports.rendering import report_destination
from eigen_ray.reports.rules import RulePage
from eigen_ray.rules.analysis import RuleReport, VoteTally
from eigen_ray.starters.samples import Form, Split, write_samples
from eigen_ray.storage import PathLike
from eigen_ray.training.sources import Source


def init(folder: PathLike, *, starter: str | None = None) -> Path:
    """Make a document type: a copy of a starter, or a skeleton to fill in."""
    return starters.create_type(Path(folder), starter)


def generate_samples(
    starter: str, folder: PathLike, *, count: int = 20, split: Split = "train", form: Form = "scans"
) -> tuple[Path, Path]:
    """Make up documents of a starter's type. Gives the paths of the documents and their labels."""
    return write_samples(starter, Path(folder), range(count), split, form)


def analyse_rules(
    type: PathLike,
    documents: Documents,
    *,
    labels: PathLike | None = None,
    report: PathLike | None = None,
    ocr: OcrSettings | None = None,
    options: RunOptions | None = None,
) -> RuleReport:
    """Each rule's coverage, overlap and conflict and, given labels, its precision."""
    with Runner(options) as runner:
        page = report_destination(report) if report else None
        model, listing, summary = open_model(type), list_documents(documents), Summary()
        known = labels_for(labels, model.kind.schema, listing) if labels else {}
        pile = Pile(model.kind, listing, known, ocr or model.ocr)
        voting, tally = Vote(model.kind, known, runner.options.limits), VoteTally(model.kind.rules)
        examples = RulePage(model.kind.rules)
        for voted in votes(runner, pile, listing.inputs, voting, runner.work_folder(), summary):
            tally.add(voted.votes, voted.alignment)
            if page:
                examples.add(voted)
        analysis = tally.report(summary.errors)
        if page:
            with Album(listing.inputs, runner.options.limits) as album:
                page.write(examples.render(analysis, album).encode())
        return analysis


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
        pile = pile_of(Source(type, documents, labels), ocr)
        return suggest(runner, pile, runner.work_folder(), only_unruled=False)
