"""What a finder gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Reading:
    """One way to understand some text, and the conventions under which it is the right one."""

    value: str
    assumes: Mapping[str, str] = field(default_factory=dict)
    details: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Match:
    """A stretch of text with its readings, likeliest first: `03/04/2024` has two."""

    start: int
    end: int
    readings: tuple[Reading, ...]
