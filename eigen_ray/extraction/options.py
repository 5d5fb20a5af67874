"""What each field could be, and how likely that is: the one thing that assignment reads."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from eigen_ray.document import Floats
from eigen_ray.extraction.spans import best_run, chance_of_ends, every_span
from eigen_ray.schema import Kind, Schema
from eigen_ray.values import FREE_KINDS, Mention, Place, TypedDocument

LIKELY = 0.5
NEGLIGIBLE = 1e-4
RUNNERS_UP = 7  # Worth showing in an explanation, however unlikely.
LOW_CONFIDENCE, UNFAMILIAR = "low confidence", "unlike the examples"
_TEXT_OPTIONS = 3
_FAINT = 0.1


@dataclass(frozen=True)
class Option:
    """`parts` has the scores that went into `confidence`, by the part of the model."""

    mention: Mention
    confidence: float
    doubts: tuple[str, ...] = ()
    parts: Mapping[str, float] = field(default_factory=dict)


Options = dict[str, list[Option]]
"""For each of the schema's classes, likeliest first."""


@dataclass(frozen=True)
class WordScores:
    """One page's (words, classes) arrays: P(class), and P(a value begins here | class).

    Models that know nothing of where values begin give no `begins`.
    """

    classes: Floats
    begins: Floats | None = None


def options_from_candidates(
    document: TypedDocument, scores: Mapping[str, Floats], schema: Schema
) -> Options:
    """`scores` has, for some classes, a probability for each candidate of their type."""
    options, classes = {}, schema.classes
    for name, chance in scores.items():
        candidates = document.candidates(classes[name].type)
        ranked = np.argsort(-chance, kind="stable")[: (chance >= NEGLIGIBLE).sum()]
        options[name] = [Option(candidates[index], float(chance[index])) for index in ranked]
    return options


def options_from_words(
    document: TypedDocument, scores: Sequence[WordScores], schema: Schema, names: Iterable[str]
) -> Options:
    options = {}
    taken: Counter[tuple[int, tuple[int, ...]]] = Counter()
    for name in names:
        column, spec = schema.class_of(name), schema.classes[name]
        chances = [page.classes[:, column] for page in scores]
        if spec.type in FREE_KINDS:
            begins = [None if page.begins is None else page.begins[:, column] for page in scores]
            if spec.many:
                options[name] = _every_text(
                    document, scores, column, spec.type, name not in schema.fields
                )
            else:
                options[name] = _best_texts(document, chances, begins, spec.type)
            continue
        found = [
            option
            for page, chance in enumerate(chances)
            for option in _without_overlaps(document, page, chance, spec.type)
            if option.confidence >= NEGLIGIBLE
        ]
        options[name] = found = sorted(found, key=lambda option: -option.confidence)
        if found and not spec.many:
            # One word can print two values, as in 01/11/20-01/17/20: fields take them in turn.
            twins = [option for option in found if _words(option) == _words(found[0])]
            turn = min(taken[_words(found[0])], len(twins) - 1)
            taken[_words(found[0])] += 1
            found.insert(0, found.pop(found.index(twins[turn])))
    return options


def _words(option: Option) -> tuple[int, tuple[int, ...]]:
    return option.mention.place.page, option.mention.place.words


def _without_overlaps(
    document: TypedDocument, page: int, chance: Floats, kind: Kind
) -> Iterator[Option]:
    """Score mentions, choosing between `1 234,50` and its parts by the words that differ."""
    texts = document.layouts[page].texts
    options = []
    covering: dict[int, list[Option]] = defaultdict(list)
    for mention in document.mentions_on(page, kind):
        words = list(mention.place.words)
        # A rule or a span may well leave out the currency or the unit.
        core = [word for word in words if any(map(str.isdigit, texts[word]))] or words
        options.append(Option(mention, float(chance[core].min())))
        for word in words:
            covering[word].append(options[-1])

    def beats(rival: Option, option: Option) -> bool:
        longer = len(rival.mention.place.words) - len(option.mention.place.words)
        if longer > 0:
            return rival.confidence >= option.confidence / 2
        return longer < 0 and option.confidence < rival.confidence / 2

    for option in options:
        rivals = (rival for word in option.mention.place.words for rival in covering[word])
        if not any(beats(rival, option) for rival in rivals):
            yield option


def _every_text(
    document: TypedDocument, scores: Sequence[WordScores], column: int, kind: Kind, in_table: bool
) -> list[Option]:
    options = []
    for number, (layout, page) in enumerate(zip(document.layouts, scores, strict=True)):
        begins = None if page.begins is None else page.begins[:, column] > LIKELY
        inside = page.classes.argmax(axis=1) == column
        spans = every_span(layout, inside, begins)
        if in_table:
            # A row that has numbers and no text will take the best that its line offers.
            bare = ~np.isin(layout.line, layout.line[inside])
            spans += every_span(layout, bare & (page.classes[:, column] > _FAINT), begins)
        for words in spans:
            mention = document.free_text(Place(number, tuple(words)), kind)
            confidence = float(page.classes[words, column].mean())
            if page.begins is not None and not in_table:
                # Only the root, or a value that is surely there would be lost for unsure ends.
                confidence *= chance_of_ends(words, inside, page.begins[:, column]) ** 0.5
            options.append(Option(mention, confidence))
    return sorted((o for o in options if o.mention.text), key=lambda option: -option.confidence)


def _best_texts(
    document: TypedDocument, chances: list[Floats], begins: list[Floats | None], kind: Kind
) -> list[Option]:
    """The best run of words, then the best of what it leaves, and so on."""
    left = [chance.copy() for chance in chances]
    pages = list(enumerate(zip(document.layouts, left, begins, strict=True)))
    options, ceiling = [], 1.0
    for _ in range(_TEXT_OPTIONS):
        # Where no word is likely, the best guess is still worth weighing against the threshold.
        peak = max((chance.max(initial=0) for chance in left), default=0)
        if peak < NEGLIGIBLE:
            break
        cut = min(LIKELY, peak / 2)
        ranked = [(*best_run(*parts, cut), page) for page, parts in pages if len(parts[0])]
        _, words, page = max(ranked, key=lambda run: run[0])
        ceiling = min(float(chances[page][words].mean()), ceiling)
        options.append(Option(document.free_text(Place(page, tuple(words)), kind), ceiling))
        left[page][words] = 0
    return [option for option in options if option.mention.text and option.confidence]
