"""Results as tables, on standard output."""

import sys

from rich.console import Console
from rich.table import Table

from eigen_ray.cli.display import inert
from eigen_ray.evaluation.metrics import Evaluation, Score
from eigen_ray.extraction.explanation import Explanation
from eigen_ray.rules.analysis import RuleReport


def show_evaluation(evaluation: Evaluation, title: str = "") -> None:
    def row(name: str, score: Score, peak: float | None) -> list[str]:
        shares = f"{score.f1:.4f}", f"{score.precision:.3f}", f"{score.recall:.3f}"
        counts = map(str, vars(score).values())
        return [name, *shares, *counts, "" if peak is None else f"{peak:.4f}"]

    peaks = evaluation.max_f1
    rows = [row(name, score, peaks.get(name)) for name, score in evaluation.by_name.items()]
    rows.append(row("all fields", evaluation.overall, evaluation.macro_max_f1 if peaks else None))
    title = f"{title or 'Scores'} on {evaluation.documents} documents, by {evaluation.metric}"
    header = ["field", "F1", "precision", "recall", "right", "expected", "extracted"]
    _table(title, [*header, "max F1" if peaks else ""], rows)
    if evaluation.coverage:
        print()
        _show_misses(evaluation)


def _show_misses(evaluation: Evaluation) -> None:
    rows = []
    for name, counts in evaluation.coverage.items():
        # Rows are scored whole, and runs are not what was labelled.
        score = evaluation.by_name.get(name) if evaluation.metric != "runs" else None
        rows.append(
            [
                name,
                f"{counts.proposed / counts.expected:.1%}",
                str(counts.expected - counts.printed),
                str(counts.printed - counts.proposed),
                str(max(counts.proposed - score.right, 0)) if score else "",
            ]
        )
    header = ["field", "coverage", "not in the words", "not a candidate", "not chosen"]
    _table("Candidates, and where labelled values were lost", header, rows)


def show_rules(report: RuleReport) -> None:
    def share(part: int, whole: int) -> str:
        return f"{part / whole:.1%} ({part}/{whole})" if whole else "-"

    rows = [
        [
            rule.name,
            rule.field or "no field",
            str(rule.documents),
            f"{rule.votes / max(report.words, 1):.1%} ({rule.votes})",
            *(f"{count / max(rule.votes, 1):.0%}" for count in (rule.overlaps, rule.conflicts)),
            share(rule.right, rule.judged),
        ]
        for rule in report.rules
    ]
    header = ["rule", "votes for", "documents", "coverage", "overlap", "conflict", "precision"]
    _table(f"{len(rows)} rules on {report.documents} documents, {report.words} words", header, rows)


def show_explanation(explained: Explanation) -> None:
    meaning = "confidence" if explained.calibrated else "uncalibrated score"
    for value in explained.values:
        review = "".join(f"; {reason}" for reason in value.review)
        print(inert(f"{explained.field} = {value.value} ({meaning} {value.confidence}{review})"))
    if not explained.values:
        print(f"{explained.field} was not found. It takes a score of {explained.threshold}.")
    parts = list(dict.fromkeys(part for each in explained.candidates for part in each.scores))
    rows = [
        [
            ("* " if each.chosen else "  ") + each.value,
            *(f"{each.scores[part]:.3f}" for part in parts),
            ", ".join(
                rule + ("" if name == explained.field else f" (for {name or 'no field'})")
                for rule, name in each.votes.items()
            ),
            f"page {each.page}: {each.line}",
        ]
        for each in explained.candidates
    ]
    print()
    title = f"The likeliest of {explained.offered} candidates in {explained.id}"
    _table(title, ["value", *parts, "votes", "line"], rows)
    for name, verdict in explained.checks.items():
        print(f"Check {name}: {verdict}")


def _table(title: str, header: list[str], rows: list[list[str]]) -> None:
    table = Table(title=inert(title), title_justify="left", box=None, pad_edge=False)
    for number, heading in enumerate(header):
        table.add_column(
            heading,
            justify="right" if number and heading not in ("votes", "line") else "left",
            overflow="fold",
        )
    for row in rows:
        table.add_row(*map(inert, row))
    Console(markup=False, emoji=False, width=None if sys.stdout.isatty() else 200).print(table)
