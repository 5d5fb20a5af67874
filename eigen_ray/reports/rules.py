"""The report on a type's rules."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from eigen_ray.document import Mask
from eigen_ray.layout import Layout
from eigen_ray.reports.album import Album
from eigen_ray.reports.rendering import render
from eigen_ray.rules.analysis import RuleReport
from eigen_ray.rules.ruleset import RuleSet
from eigen_ray.training.corpus import VotedDocument

_COLOURS = {"right": "#009e73", "wrong": "#d55e00", "missed": "#6a3d9a", "not judged": "#0072b2"}
_EACH = 2
_MOST_WORDS = 30


@dataclass(frozen=True)
class Sighting:
    verdict: str
    id: str
    page: int
    text: str
    boxes: list[list[float]]


class RulePage:
    """Keeps a few of each rule's hits and misses as the documents go by."""

    def __init__(self, rules: RuleSet) -> None:
        self._rules = rules
        self._sightings: list[list[Sighting]] = [[] for _ in rules.rules]

    def add(self, voted: VotedDocument) -> None:
        for number, kept in enumerate(self._sightings):
            counts, id = Counter(sighting.verdict for sighting in kept), voted.document.id
            for verdict, page, words in self._verdicts(voted, number):
                if counts[verdict] < _EACH and words.any():
                    read = voted.document.pages[page]
                    read = read.take(Layout(read).order[words][:_MOST_WORDS])
                    text = " ".join(read.texts)
                    kept.append(Sighting(verdict, id, page + 1, text, read.boxes.tolist()))
                    counts[verdict] = _EACH  # The next comes from another document.

    def _verdicts(self, voted: VotedDocument, rule: int) -> Iterator[tuple[str, int, Mask]]:
        column, alignment = self._rules.classes[rule], voted.alignment
        fired = [votes[:, rule] > 0 for votes in voted.votes]
        if alignment is None or not alignment.known[column]:
            yield from (("not judged", page, words) for page, words in enumerate(fired))
            return
        for page, possible in enumerate(alignment.possible_classes()):
            yield "right", page, fired[page] & possible[:, column]
            yield "wrong", page, fired[page] & ~possible[:, column]
        for places in (t.places for t in alignment.targets if t.field_class == column):
            if not any(fired[place.page][list(place.words)].any() for place in places):
                page, words = places[0].page, places[0].words
                yield "missed", page, np.isin(np.arange(len(fired[page])), words)

    def render(self, report: RuleReport, album: Album) -> str:
        examples = []
        for kept in self._sightings:
            judged = [sighting for sighting in kept if sighting.verdict != "not judged"]
            shown = sorted(judged or kept, key=lambda each: list(_COLOURS).index(each.verdict))
            examples.append(
                [(each, album.snippet(each.id, each.page, each.boxes)) for each in shown]
            )
        schema = self._rules.schema
        return render("rules.html", schema, report=report, examples=examples, verdicts=_COLOURS)
