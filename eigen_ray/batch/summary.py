"""What became of a run's inputs."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Summary:
    """`skipped` counts files by reason. `errors` has the cause for each failed document, by id.

    A document that failed on an earlier run, and was not tried again, still counts as failed.
    """

    done: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    errors: dict[str, str] = field(default_factory=dict)

    def count(self, id: str, error: str | None, *, unchanged: bool = False) -> None:
        if error:
            self.errors[id] = error
        elif unchanged:
            self.skipped["already done"] += 1
        else:
            self.done += 1

    def add(self, other: "Summary", prefix: str = "") -> None:
        """`prefix` keeps apart the ids of documents from different piles."""
        self.done += other.done
        self.skipped += other.skipped
        self.errors |= {prefix + id: error for id, error in other.errors.items()}

    @property
    def failed(self) -> Counter[str]:
        """Failures by reason."""
        return Counter(error.partition(":")[0] for error in self.errors.values())

    def __str__(self) -> str:
        parts = [f"{self.done} done"]
        for name, reasons in (("skipped", self.skipped), ("failed", self.failed)):
            detail = ", ".join(f"{count} {reason}" for reason, count in reasons.most_common())
            parts.append(f"{reasons.total()} {name}" + (f" ({detail})" if detail else ""))
        return ", ".join(parts)
