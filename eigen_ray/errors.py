"""The errors that users are meant to read."""

from pydantic import ValidationError

_PLAINER = {
    "extra_forbidden": "unknown key; check its spelling",
    "model_type": "expected keys with values",
    "string_pattern_mismatch": "a name is made of letters, digits, spaces, _ and -",
}


class EigenRayError(Exception):
    """Something that the user can put right. The message names the culprit and the remedy."""


class DocumentError(EigenRayError):
    """One document cannot be processed; the others can.

    `reason` is a word or two by which failures are counted, such as "encrypted".
    """

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.reason}: {self.detail}"


def first_problem(error: ValidationError) -> str:
    """Say in one line where validation failed first, and why."""
    problem = error.errors()[0]
    place = ".".join(map(str, problem["loc"]))
    message = problem["msg"].removeprefix("Value error, ")
    message = _PLAINER.get(problem["type"], message)
    return f"{place}: {message}" if place else message
