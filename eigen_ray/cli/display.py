"""Progress, messages and tables. Results go to standard output; all else to standard error."""

import logging
import re
import sys
import time
from collections.abc import Mapping
from itertools import islice

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table

from eigen_ray.evaluation.metrics import Evaluation, Score
from eigen_ray.rules.analysis import RuleReport

_PLAIN_INTERVAL = 20  # Seconds between progress lines in a log.
_ERRORS_SHOWN = 10

_messages = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(message: str, style: str | None = None) -> None:
    """Print one line. Control characters, which could steer a terminal, become spaces."""
    _messages.print(re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", message), style=style)


def complain(message: str) -> None:
    stop_progress()
    say(f"Error: {message}", "red")


def show_warnings() -> None:
    class Warnings(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            say(f"Warning: {record.getMessage()}", "yellow")

    logger = logging.getLogger("eigen_ray")
    logger.handlers, logger.propagate = [Warnings()], False


class ProgressDisplay:
    """A bar on a terminal, and elsewhere a line now and then."""

    def __init__(self) -> None:
        self._stage: str | None = None
        self._printed = time.monotonic()

    def __call__(self, stage: str, done: int, total: int) -> None:
        if not _messages.is_terminal:
            if time.monotonic() > self._printed + _PLAIN_INTERVAL:
                say(f"{stage}: {done} of {total}")
                self._printed = time.monotonic()
            return
        if stage != self._stage:
            stop_progress()
            self._stage, self._task = stage, _bar.add_task(stage, total=total)
            _bar.start()
        _bar.update(self._task, completed=done)
        if done >= total:
            stop_progress()
            self._stage = None


_bar = Progress(
    *Progress.get_default_columns(),
    MofNCompleteColumn(),
    console=_messages,
    transient=True,
    redirect_stdout=sys.stdout.isatty(),
)


def stop_progress() -> None:
    if _bar.live.is_started:
        _bar.stop()
    for task in _bar.task_ids:
        _bar.remove_task(task)


def show_errors(errors: Mapping[str, str]) -> None:
    for id, error in islice(errors.items(), _ERRORS_SHOWN):
        say(f"{id}: {error}", "yellow")
    if len(errors) > _ERRORS_SHOWN:
        say(f"... and {len(errors) - _ERRORS_SHOWN} more.", "yellow")


def show_evaluation(evaluation: Evaluation, title: str = "") -> None:
    def row(name: str, score: Score, peak: float | None) -> list[str]:
        shares = f"{score.f1:.4f}", f"{score.precision:.3f}", f"{score.recall:.3f}"
        return [
            name,
            *shares,
            *map(str, vars(score).values()),
            "" if peak is None else f"{peak:.4f}",
        ]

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


def _table(title: str, header: list[str], rows: list[list[str]]) -> None:
    table = Table(title=title, title_justify="left", box=None, pad_edge=False)
    for number, heading in enumerate(header):
        table.add_column(heading, justify="right" if number else "left", overflow="fold")
    for row in rows:
        table.add_row(*row)
    Console(markup=False, emoji=False, width=None if sys.stdout.isatty() else 200).print(table)
