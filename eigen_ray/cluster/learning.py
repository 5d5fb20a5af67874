"""From labelled documents to model folders."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from eigen_ray.batch.inputs import Input, sample_inputs
from eigen_ray.batch.listing import Listing
from eigen_ray.batch.steps import Read
from eigen_ray.batch.studies import Vote
from eigen_ray.batch.summary import Summary
from eigen_ray.batch.work import WorkFolder
from eigen_ray.cluster.fitting import Fitter
from eigen_ray.cluster.runner import Runner
from eigen_ray.document import documents_from_arrow
from eigen_ray.extraction.model import ModelCard, Part, writing_model
from eigen_ray.labels.alignment import align
from eigen_ray.labels.label import Label
from eigen_ray.reading.ocr import OcrSettings
from eigen_ray.rules.document_type import DocumentType
from eigen_ray.rules.induction import MOST_DOCUMENTS, induce
from eigen_ray.training.corpus import Corpus, VotedDocument, report_missing
from eigen_ray.training.settings import TrainingSettings
from eigen_ray.values import TypedDocument


@dataclass(frozen=True, eq=False)
class Pile:
    """Documents of one type, listed and matched with their labels but not yet read."""

    kind: DocumentType
    listing: Listing
    labels: Mapping[str, Label]
    ocr: OcrSettings


def learn(
    runner: Runner,
    targets: Mapping[Path, Pile],
    sources: Sequence[Pile],
    settings: TrainingSettings,
    workers: int | None,
    work: WorkFolder,
) -> Summary:
    """Write a model for each target in its folder. All appear at the end, or none does."""
    fitter = Fitter(settings, workers, runner)
    settings, summary = fitter.settings, Summary()

    def gather(pile: Pile) -> Corpus:
        is_target = pile in targets.values()
        parts: list[Part] = ["clues"] if settings.weighs_clues and is_target else []
        if settings.trains_scorer or (settings.method == "auto" and sources):
            parts.append("scorer")
        kind = pile.kind.without_rules() if settings.method == "supervised" else pile.kind
        if settings.learns_rules:
            kind = kind.with_rules(suggest(runner, pile, work, only_unruled=True))
        inputs = sample_inputs(pile.listing.inputs, pile.labels, settings.pool_limit, settings.seed)
        own = Summary(skipped=pile.listing.skipped.copy())
        if unused := len(pile.listing.inputs) - len(inputs):
            reason = "unlabelled" if settings.method == "supervised" else "beyond --pool-size"
            own.skipped[reason] = unused
        voting = Vote(kind, pile.labels, runner.options.limits, parts)
        corpus = Corpus(kind, votes(runner, pile, inputs, voting, work, own))
        summary.add(own, f"{kind.schema.name}: " if len(targets) + len(sources) > 1 else "")
        if settings.early_stopping and settings.trains_network and is_target:
            corpus.hold_out(settings.seed)
        return corpus

    corpora, teachers = list(map(gather, targets.values())), list(map(gather, sources))
    with ExitStack() as stack:
        drafts = []
        for (folder, pile), corpus in zip(targets.items(), corpora, strict=True):
            # `supervised` uses no rule, but its model still runs the checks.
            kind = corpus.kind if settings.learns_rules else pile.kind
            card = card_for(corpus, teachers, settings, pile.ocr)
            drafts.append(stack.enter_context(writing_model(folder, kind, card)))
        fitter.fit(corpora, teachers, work, drafts)
    return summary


def card_for(
    corpus: Corpus, sources: Sequence[Corpus], settings: TrainingSettings, ocr: OcrSettings
) -> ModelCard:
    sizes = {"labelled": len(corpus.labelled), "unlabelled": len(corpus.pool)}
    origins = [{"type": c.kind.schema.name, "labelled": len(c.labelled)} for c in sources]
    return ModelCard(
        type=corpus.kind.schema,
        method=settings.method,
        ocr=ocr,
        conventions=dict(corpus.conventions()),
        thresholds=corpus.thresholds(),
        labelled=[voted.document.digest for voted, _ in (*corpus.labelled, *corpus.held_out)],
        training=settings.model_dump() | sizes | {"sources": origins},
    )


def suggest(runner: Runner, pile: Pile, work: WorkFolder | None, *, only_unruled: bool) -> str:
    """Source code of the rules that the labelled documents suggest."""
    schema = pile.kind.schema
    ruled = {rule.field for rule in pile.kind.rules.rules if only_unruled}
    if not (names := [name for name in schema.classes if name not in ruled]):
        return ""
    inputs = [item for item in pile.listing.inputs if item.id in pile.labels][:MOST_DOCUMENTS]
    tables = runner.run(inputs, [Read(pile.ocr, runner.options.limits, work)])
    documents = (d for table in tables for d in documents_from_arrow(table) if not d.error)
    typed = [TypedDocument(document, schema.locale) for document in documents]
    labelled = [(each, align(pile.labels[each.document.id], each, schema)) for each in typed]
    return induce(labelled, schema, names, taken=re.findall(r"\w+", pile.kind.rules.source))


def votes(
    runner: Runner,
    pile: Pile,
    inputs: Sequence[Input],
    voting: Vote,
    work: WorkFolder | None,
    summary: Summary,
) -> Iterator[VotedDocument]:
    """The inputs that can be read. It counts them all, and warns of values that are not found."""
    for table in runner.run(inputs, [Read(pile.ocr, runner.options.limits, work), voting]):
        for voted in voting.unpack(table):
            summary.count(voted.document.id, voted.document.error)
            if voted.alignment:
                report_missing(pile.labels[voted.document.id], voted.alignment)
            if not voted.document.error:
                yield voted
