"""Applying rules and fitting the aggregator, against Snorkel."""

import re
import time
from collections.abc import Iterator

import numpy as np
import pandas as pd
from snorkel.labeling import LabelingFunction, PandasLFApplier
from snorkel.labeling.model import LabelModel

import eigen_ray
from benchmarks.accuracy import TYPES
from benchmarks.speed.bench import Bench, Timing, schema_of, timed
from eigen_ray.layout import Layout
from eigen_ray.rules.analysis import VoteTally
from eigen_ray.rules.ruleset import RuleSet
from eigen_ray.training.aggregation import fit_aggregator
from eigen_ray.values import TypedDocument

_AMOUNT, _DATE = r"\d+\.\d\d", r"\d\d?[/-]\d\d?[/-]\d{2,4}"
_TOTAL, _LEGAL, _STREET = "TOTAL", "SDN|BHD", "JALAN|TAMAN|LOT"
# Each rule is written twice, in the way that each library's documentation shows.
_RULES = [
    ("total", f"page.matching({_AMOUNT!r})", lambda w: re.fullmatch(_AMOUNT, w.text)),
    (
        "total",
        f"page.matching({_AMOUNT!r}) & page.search({_TOTAL!r}).lines()",
        lambda w: re.fullmatch(_AMOUNT, w.text) and re.search(_TOTAL, w.line),
    ),
    ("date", f"page.matching({_DATE!r})", lambda w: re.fullmatch(_DATE, w.text)),
    ("company", "page.top_lines(1)", lambda w: w.row < 1),
    (
        "company",
        f"page.search({_LEGAL!r}).lines() & page.top_lines(5)",
        lambda w: w.row < 5 and re.search(_LEGAL, w.line),
    ),
    ("address", f"page.search({_STREET!r}).lines()", lambda w: re.search(_STREET, w.line)),
    (
        "address",
        r"page.matching(r'\d{5}') & page.region(bottom=0.3)",
        lambda w: w.y <= 0.3 and re.fullmatch(r"\d{5}", w.text),
    ),
]


def rules(bench: Bench) -> Iterator[Timing]:
    """Both start from words in lines. The votes must be the same."""
    source = "from eigen_ray.rules import votes_for\n" + "".join(
        f"@votes_for({field!r})\ndef rule_{number}(page): return {body}\n"
        for number, (field, body, _) in enumerate(_RULES)
    )
    own, schema = RuleSet(source, schema_of("sroie")), schema_of("sroie")
    documents = [TypedDocument(each, schema.locale) for each in bench.words("sroie", "train")]
    table = pd.concat(_rows(layout) for each in documents for layout in each.layouts)
    applier = PandasLFApplier(
        [
            LabelingFunction(str(number), lambda word, holds=holds: 1 if holds(word) else -1)
            for number, (_, _, holds) in enumerate(_RULES)
        ]
    )
    started = time.perf_counter()
    theirs = applier.apply(table, progress_bar=False)
    yield Timing("Applying rules", "Snorkel", len(documents), time.perf_counter() - started)
    votes, seconds = timed(own.apply, documents)
    if not np.array_equal(np.vstack([page for pages in votes for page in pages]) > 0, theirs > 0):
        raise SystemExit("The two forms of the rules vote differently.")
    yield Timing("Applying rules", "eigen-ray", len(documents), seconds)


def aggregating(bench: Bench) -> Iterator[Timing]:
    extractor = eigen_ray.load(TYPES / "sroie")
    own, cases = extractor.model.kind.rules, extractor.prepare(bench.words("sroie", "train"))
    pages = [page for case in cases for page in case.votes]
    votes = np.resize(np.vstack(pages), (1_000_000, len(own)))
    matrix, work = np.where(votes > 0, own.classes, -1), "Fitting on a million words"

    def theirs(matrix: np.ndarray) -> None:
        LabelModel(own.schema.class_count, verbose=False).fit(matrix, seed=0, progress_bar=False)

    def ours(votes: np.ndarray) -> None:
        tally = VoteTally(own)
        tally.add([votes])
        fit_aggregator(own, tally)

    yield Timing(work, "Snorkel's LabelModel", 1, timed(theirs, [matrix])[1])
    yield Timing(work, "eigen-ray", 1, timed(ours, [votes])[1])


def _rows(layout: Layout) -> pd.DataFrame:
    rows = pd.DataFrame({"text": layout.texts, "row": layout.line})
    lines = rows.groupby("row")["text"].transform(" ".join)
    return rows.assign(line=lines, y=layout.boxes[:, 1::2].sum(axis=1) / 2)
