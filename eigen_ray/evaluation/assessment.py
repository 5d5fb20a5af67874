"""A model's work on labelled documents, looked at more closely than its records allow."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from eigen_ray.document import Document
from eigen_ray.errors import DocumentError
from eigen_ray.evaluation.calibration import Trial
from eigen_ray.evaluation.coverage import Coverage, span_coverage, value_coverage
from eigen_ray.evaluation.metrics import Evaluation, Metric, judge_values, max_f1, score_records
from eigen_ray.extraction.assignment import assign
from eigen_ray.extraction.confidence import Witness
from eigen_ray.extraction.extractor import Extractor
from eigen_ray.extraction.proposers import options_from_votes
from eigen_ray.labels.label import Label
from eigen_ray.record import Record
from eigen_ray.schema import Schema


@dataclass(frozen=True)
class Assessment:
    """`guesses` is the record that no thresholds would give, and `by_rules` the rules' own.

    `trained_on` says that the model learnt from this document's label.
    """

    record: Record
    guesses: Record
    by_rules: Record
    coverage: dict[str, Coverage] = field(default_factory=dict)
    trials: list[Trial] = field(default_factory=list)
    digest: str = ""
    trained_on: bool = False


def assess(extractor: Extractor, document: Document, label: Label, metric: Metric) -> Assessment:
    card, (case,) = extractor.model.card, extractor.prepare([document])
    options = extractor.propose(case)
    cover = value_coverage if metric == "values" else span_coverage
    record = guesses = extractor.choose(case, options)
    with suppress(DocumentError):  # A check that trips over a wild guess does not fail the record.
        guesses = extractor.choose(case, options, dict.fromkeys(card.type.fields, 0))
    try:
        by_rules = assign(case.typed, options_from_votes(case), case.rules, {})
    except DocumentError as error:
        by_rules = Record.of(document, card.type, {}, str(error))
    witness = Witness(case)
    return Assessment(
        extractor.finish(case, record),
        guesses,
        by_rules,
        cover(case.typed, label, card.type, card.scored_by_word),
        [
            Trial(witness.signals(name, value), right)
            for name, value, right in judge_values(record, label, card.type, metric)
        ],
        document.digest,
        document.digest in card.labelled,
    )


def sum_up(
    assessments: Iterable[Assessment], labels: Mapping[str, Label], schema: Schema, metric: Metric
) -> Evaluation:
    assessments = list(assessments)
    coverage: dict[str, Coverage] = defaultdict(Coverage)
    for assessment in assessments:
        for name, counts in assessment.coverage.items():
            coverage[name] += counts
    return replace(
        score_records((each.record for each in assessments), labels, schema, metric),
        coverage={name: coverage[name] for name in schema.classes if coverage[name].expected},
        max_f1=max_f1((each.guesses for each in assessments), labels, schema, metric),
    )
