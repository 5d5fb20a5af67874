"""Windows of words with what the labels and the rules say about them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from eigen_ray.document import Indices, Mask
from eigen_ray.labels.alignment import Alignment
from eigen_ray.layout import Layout
from eigen_ray.models.tagger import Tagger
from eigen_ray.models.windows import Encoded
from eigen_ray.rules.ruleset import RuleSet, Votes
from eigen_ray.training.corpus import VotedDocument


@dataclass(frozen=True)
class Example:
    """Arrays with a row for each word of one window.

    `voted` (words, classes) marks the classes that some rule voted for. `heard` marks those on
    which the rules' verdict counts, for or against. `allowed` (words, tags) marks the tags that
    the label permits; an unlabelled window has none.
    """

    words: Encoded
    line: Indices
    votes: Votes
    voted: Mask
    heard: Mask
    allowed: Mask | None

    def __len__(self) -> int:
        return len(self.line)

    def __getitem__(self, rows: slice | np.ndarray) -> "Example":
        allowed = None if self.allowed is None else self.allowed[rows]
        arrays = self.line[rows], self.votes[rows], self.voted[rows], self.heard[rows]
        return Example(self.words[rows], *arrays, allowed)

    @property
    def teaches(self) -> Mask:
        """(words, classes): the fields that the label puts each word in."""
        taught = np.zeros_like(self.voted)
        if self.allowed is not None:
            taught[:, 1:] = (self.allowed[:, 1::2] | self.allowed[:, 2::2]) & ~self.allowed[:, :1]
        return taught

    @property
    def telling(self) -> Mask:
        """The words that the label or a rule puts in some field."""
        return (self.voted | self.teaches)[:, 1:].sum(axis=1) > 0


def examples_of(
    voted: VotedDocument,
    alignment: Alignment | None,
    tagger: Tagger,
    rules: RuleSet,
    well_covered: Mask,
) -> Iterator[Example]:
    by_class = np.eye(rules.schema.class_count, dtype=bool)[rules.classes]
    pages = [(votes > 0) @ by_class for votes in voted.votes]
    # Rules that found a field nowhere in a document have missed it, rather than ruled it out.
    speaking = well_covered & np.any([page.any(axis=0) for page in pages], axis=0)
    allowed = allowed_tags(alignment, pages) if alignment else [None] * len(pages)
    for page, votes, for_class, tags in zip(
        voted.document.pages, voted.votes, pages, allowed, strict=True
    ):
        layout = Layout(page)
        words, windows = tagger.vocabulary.encode(layout)
        whole = Example(words, layout.line, votes, for_class, for_class | speaking, tags)
        yield from (whole[window.words] for window in windows)


def allowed_tags(alignment: Alignment, voted: list[Mask]) -> list[Mask]:
    """For each page, (words, tags): what the label permits.

    Of a value printed several times, the places that a rule votes for are taught and the others
    left open. If rules prefer none, all are taught. None is ever taught as "no field".
    """
    pages = [np.repeat(page, 2, axis=1)[:, 1:] for page in alignment.possible_classes()]
    taught = [np.zeros_like(page) for page in pages]
    for target in alignment.targets:
        column = target.field_class
        backed = [p for p in target.places if voted[p.page][p.words, column].any()]
        for place in backed or target.places:
            taught[place.page][place.words[0], 2 * column - 1] = True
            taught[place.page][place.words[1:], 2 * column] = True
    return [
        np.where(sure.any(axis=1, keepdims=True), sure, page)
        for sure, page in zip(taught, pages, strict=True)
    ]
