"""Why a field has the value that it has."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from eigen_ray.document import Document
from eigen_ray.errors import EigenRayError
from eigen_ray.extraction.assignment import DEFAULT_THRESHOLD
from eigen_ray.extraction.case import Case
from eigen_ray.extraction.choices import to_value
from eigen_ray.extraction.extractor import Extractor
from eigen_ray.extraction.options import RUNNERS_UP, Option
from eigen_ray.record import Record, Value
from eigen_ray.rules.checks import Check, as_python


@dataclass(frozen=True)
class Candidate:
    """`scores` has the model's own, then each part's. `votes` has what each rule voted for."""

    value: str
    text: str
    page: int
    line: str
    chosen: bool
    scores: dict[str, float]
    votes: dict[str, str | None]


@dataclass(frozen=True)
class Explanation:
    """`checks` says "passed", "failed" or "skipped" of each check that reads the field."""

    id: str
    field: str
    values: list[Value]
    calibrated: bool
    threshold: float
    offered: int
    candidates: list[Candidate]
    checks: dict[str, str]


def explain(extractor: Extractor, document: Document, name: str) -> Explanation:
    card = extractor.model.card
    if document.error:
        raise EigenRayError(f"{document.id}: {document.error}")
    (case,) = extractor.prepare([document])
    options = extractor.propose(case)
    record = extractor.finish(case, extractor.choose(case, options))
    values = record.values(name)
    candidates = [
        _candidate(case, name, option, values)
        for option in options[name][: len(values) + RUNNERS_UP]
    ]
    table, _, column = name.rpartition(".")
    checks = {
        check.name: _verdict(case, record, check)
        for check in case.rules.checks
        if (column if check.table else table or name) in check.names
        and check.table in (None, table)
    }
    offered = len(case.typed.candidates(card.type.classes[name].type))
    threshold = card.thresholds.get(name, DEFAULT_THRESHOLD)
    return Explanation(
        document.id, name, values, record.calibrated, threshold, offered, candidates, checks
    )


def _candidate(case: Case, name: str, option: Option, chosen: list[Value]) -> Candidate:
    value, place = to_value(case.typed, option, []), option.mention.place
    layout, words = case.typed.layouts[place.page], list(place.words)
    scores = {"model": option.confidence, **option.parts}
    if case.tags:
        scores["tagger"] = (
            case.tags[place.page].classes[words, case.rules.schema.class_of(name)].mean()
        )
    scores["OCR"] = layout.page.confidence[value.words].min()
    fired = np.flatnonzero(case.votes[place.page][words].any(axis=0))
    return Candidate(
        value.value,
        value.text,
        value.page,
        " ".join(np.array(layout.texts)[layout.line == layout.line[words[0]]]),
        any((v.page, v.words, v.text) == (value.page, value.words, value.text) for v in chosen),
        {part: round(float(score), 4) for part, score in scores.items()},
        {case.rules.rules[rule].name: case.rules.rules[rule].field for rule in fired},
    )


def _verdict(case: Case, record: Record, check: Check) -> str:
    schema = case.rules.schema

    def plain(name: str, held: Any) -> Any:
        if isinstance(held, list):
            return [plain(name, each) for each in held]
        if isinstance(held, dict):
            return {column: plain(f"{name}.{column}", cell) for column, cell in held.items()}
        return held and as_python(schema.classes[name].type, held.value)

    whole = {name: plain(name, held) for name, held in (record.fields | record.tables).items()}
    verdicts = {
        case.rules.passes(check, [subject[name] for name in check.names], record.id)
        for subject in (whole[check.table] if check.table else [whole])
    }
    return "failed" if False in verdicts else "passed" if True in verdicts else "skipped"
