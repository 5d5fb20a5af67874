"""How long work tells its caller how far it has come."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with the name of a stage, the units done, and the units in all."""


def no_progress(stage: str, done: int, total: int) -> None:
    pass
