"""Progress and messages, on standard error."""

import logging
import re
import sys
import time
from collections.abc import Mapping
from itertools import islice

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from typer import Exit

_PLAIN_INTERVAL = 20  # Seconds between progress lines in a log.
_ERRORS_SHOWN = 10

_messages = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(message: str, style: str | None = None) -> None:
    _messages.print(inert(message), style=style)


def inert(text: str) -> str:
    """One line. Control characters, which could steer a terminal, become spaces."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", text)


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


def finish(errors: Mapping[str, str], closing: str = "") -> None:
    """End a command, with status 1 if some documents failed."""
    stop_progress()
    for id, error in islice(errors.items(), _ERRORS_SHOWN):
        say(f"{id}: {error}", "yellow")
    if len(errors) > _ERRORS_SHOWN:
        say(f"... and {len(errors) - _ERRORS_SHOWN} more.", "yellow")
    if closing:
        say(closing)
    raise Exit(1 if errors else 0)
