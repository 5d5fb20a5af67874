"""The documents to learn from, and what they say before any model is trained."""

import hashlib
import logging
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from eigen_ray.document import Document, Mask
from eigen_ray.errors import EigenRayError
from eigen_ray.extraction.assignment import DEFAULT_THRESHOLD
from eigen_ray.extraction.evidence import Evidence, gather_evidence
from eigen_ray.extraction.model import Part
from eigen_ray.labels.alignment import Alignment, align
from eigen_ray.labels.label import Label
from eigen_ray.models.surroundings import Surroundings
from eigen_ray.rules.analysis import VoteTally
from eigen_ray.rules.document_type import DocumentType
from eigen_ray.rules.ruleset import Votes
from eigen_ray.training.settings import UNSEEN
from eigen_ray.values import Conventions, TypedDocument, conventions_of, learn_conventions

log = logging.getLogger(__name__)

_ALWAYS_THERE_THRESHOLD = 0.05
_TRUSTED_RECALL = 0.5
_NOTHING = TypedDocument(Document("", ""))


@dataclass(frozen=True)
class VotedDocument:
    """A document with all that training needs of it, which any node can work out.

    `conventions` are those that its own values show, and `alignment` is that of its label.
    `surroundings`, for the scorer, and `evidence`, for the clue model, are there if asked for.
    """

    document: Document
    votes: list[Votes]
    conventions: Conventions
    alignment: Alignment | None
    surroundings: Surroundings
    evidence: Evidence | None


def vote_on(
    document: Document, kind: DocumentType, label: Label | None = None, parts: Collection[Part] = ()
) -> VotedDocument:
    typed = TypedDocument(document, kind.schema.locale)
    votes = kind.rules.apply(typed)
    return VotedDocument(
        document,
        votes,
        typed.conventions,
        align(label, typed, kind.schema) if label and not document.error else None,
        Surroundings(typed if "scorer" in parts else _NOTHING, kind.schema.kinds),
        gather_evidence(typed, votes, kind.rules) if "clues" in parts else None,
    )


def report_missing(label: Label, alignment: Alignment) -> None:
    for field in dict.fromkeys(field for field, _ in alignment.missing):
        log.warning(
            "%s: the %s of %r is not found on its pages, so it is left out. "
            "Check the value and the scan.",
            label.place,
            field,
            label.id,
        )


class Corpus:
    """Labelled documents with their alignments, and the unlabelled pool, each in order of id."""

    def __init__(self, kind: DocumentType, documents: Iterable[VotedDocument]) -> None:
        self.kind = kind
        self.labelled: list[tuple[VotedDocument, Alignment]] = []
        self.pool: list[VotedDocument] = []
        for voted in sorted(documents, key=lambda voted: voted.document.id):
            if voted.alignment:
                self.labelled.append((voted, voted.alignment))
            else:
                self.pool.append(voted)
        if not self.labelled:
            raise EigenRayError(
                f"None of the labelled {kind.schema.name} documents can be read. `read` shows why."
            )
        self.held_out: list[tuple[VotedDocument, Alignment]] = []

    def expect_values(self) -> None:
        if not any(alignment.targets for _, alignment in self.labelled):
            raise EigenRayError(
                f"No labelled {self.kind.schema.name} value is found on its pages, so there is "
                "nothing to learn from. Check that the labels belong to these documents."
            )

    def untaught(self) -> list[str]:
        """The classes that no label shows and no rule votes for."""
        shown = {t.field_class for _, alignment in self.labelled for t in alignment.targets}
        shown.update(self.kind.rules.classes.tolist())
        return [name for n, name in enumerate(self.kind.schema.classes, 1) if n not in shown]

    def hold_out(self, seed: int) -> None:
        """Set a fifth of the labelled documents aside, to stop on."""
        if len(self.labelled) < 10:
            raise EigenRayError(
                f"Early stopping needs 10 labelled documents, and there are {len(self.labelled)}. "
                "Label more, or train without it."
            )
        order = np.random.default_rng(seed).permutation(len(self.labelled))
        count = min(len(order) // 5, 50)
        self.held_out = [self.labelled[index] for index in order[:count]]
        self.labelled = [self.labelled[index] for index in order[count:]]

    def split_pool(self, seed: int) -> tuple[list[VotedDocument], list[VotedDocument]]:
        """In a seeded order: those that the tagger may learn from, and a few that it never sees."""
        pool = [self.pool[n] for n in np.random.default_rng(seed).permutation(len(self.pool))]
        kept = len(pool) - min(len(pool) // 4, UNSEEN)
        return pool[:kept], pool[kept:]

    def fingerprint(self) -> str:
        """Changes with anything that training sees."""
        digest = hashlib.sha256(f"{self.kind.schema} {self.kind.rules.source}".encode())
        for voted, alignment in (*self.labelled, *self.held_out, *((v, None) for v in self.pool)):
            digest.update(repr(alignment and (alignment.targets, alignment.known)).encode())
            for page, votes in zip(voted.document.pages, voted.votes, strict=True):
                digest.update(repr(page.texts).encode() + page.boxes.tobytes() + votes.tobytes())
        return digest.hexdigest()

    def tally(self) -> VoteTally:
        tally = VoteTally(self.kind.rules)
        for voted, alignment in self.labelled:
            tally.add(voted.votes, alignment)
        for voted in self.pool:
            tally.add(voted.votes)
        return tally

    def conventions(self) -> Conventions:
        """What the labels show; then the locale; then what nearly all the documents show."""
        shown = Counter(pair for voted in self.pool for pair in voted.conventions.items())
        asked = Counter(question for question, _ in shown.elements())
        common = {
            question: answer
            for (question, answer), count in sorted(shown.items())
            if count >= max(5, 0.95 * asked[question])
        }
        labelled = learn_conventions(r for _, a in self.labelled for r in a.evidence)
        return {**common, **conventions_of(self.kind.schema.locale), **labelled}

    def thresholds(self) -> dict[str, float]:
        """A field that every labelled document has is worth a guess, flagged for review."""
        thresholds = {}
        for name, spec in self.kind.schema.fields.items():
            column = self.kind.schema.class_of(name)
            present = [
                any(target.field_class == column for target in alignment.targets)
                for _, alignment in self.labelled
                if alignment.known[column]
            ]
            always = len(present) >= 3 and all(present) and not spec.many
            thresholds[name] = _ALWAYS_THERE_THRESHOLD if always else DEFAULT_THRESHOLD
        return thresholds


def well_covered(tally: VoteTally) -> Mask:
    """The classes whose rules find enough labelled words for their silence to mean something."""
    return tally.recalled >= _TRUSTED_RECALL * tally.labelled
