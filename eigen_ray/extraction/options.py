"""What each field could be, and how likely that is: the one thing that assignment reads."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from eigen_ray.document import Floats
from eigen_ray.layout import Layout, runs
from eigen_ray.schema import Field, Kind, Schema
from eigen_ray.values import FREE_KINDS, Mention, Place, TypedDocument

LIKELY = 0.5
_NEGLIGIBLE = 1e-4
_MID_CELL_COST = 2.0  # In log-odds, for text that starts or stops between two words of a cell.
_TEXT_OPTIONS = 3
_PROSE = 9  # Words in a cell.


@dataclass(frozen=True)
class Option:
    mention: Mention
    confidence: float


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
    """`scores` has, for each class, a probability for each candidate of its type."""
    options = {}
    for name, spec in schema.classes.items():
        candidates, chance = document.candidates(spec.type), scores[name]
        ranked = np.argsort(-chance, kind="stable")[: (chance >= _NEGLIGIBLE).sum()]
        options[name] = [Option(candidates[index], float(chance[index])) for index in ranked]
    return options


def options_from_words(
    document: TypedDocument, scores: Sequence[WordScores], schema: Schema
) -> Options:
    options = {}
    taken: Counter[tuple[int, tuple[int, ...]]] = Counter()
    for column, (name, spec) in enumerate(schema.classes.items(), 1):
        chances = [page.classes[:, column] for page in scores]
        if spec.type in FREE_KINDS:
            begins = [None if page.begins is None else page.begins[:, column] for page in scores]
            options[name] = _text_options(document, chances, begins, spec)
            continue
        found = [
            option
            for page, chance in enumerate(chances)
            for option in _without_overlaps(document, page, chance, spec.type)
            if option.confidence >= _NEGLIGIBLE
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


def _text_options(
    document: TypedDocument, chances: list[Floats], begins: list[Floats | None], spec: Field
) -> list[Option]:
    def option(page: int, words: range, most: float = 1) -> Option:
        mention = document.free_text(Place(page, tuple(words)), spec.type)
        return Option(mention, min(float(chances[page][words].mean()), most))

    left = [chance.copy() for chance in chances]
    pages = list(enumerate(zip(document.layouts, left, begins, strict=True)))
    options = []
    if spec.many:
        options = [option(page, words) for page, parts in pages for words in _every_run(*parts)]
    while not spec.many and len(options) < _TEXT_OPTIONS:
        # Where no word is likely, the best guess is still worth weighing against the threshold.
        peak = max((chance.max(initial=0) for chance in left), default=0)
        if peak < _NEGLIGIBLE:
            break
        cut = min(LIKELY, peak / 2)
        ranked = [(*_best_run(*parts, cut), page) for page, parts in pages if len(parts[0])]
        _, words, page = max(ranked, key=lambda run: run[0])
        options.append(option(page, words, options[-1].confidence if options else 1))
        left[page][words] = 0
    return sorted((o for o in options if o.mention.text), key=lambda option: -option.confidence)


def _every_run(layout: Layout, chance: Floats, begins: Floats | None) -> list[range]:
    inside = chance > LIKELY
    if begins is None:
        # Each cell is a value of its own, unless it carries on a line of prose.
        in_prose = np.bincount(layout.cell)[layout.cell] >= _PROSE
        starts = layout.starts_cell & ~(
            np.roll(in_prose, 1) & (np.diff(layout.line, prepend=0) > 0)
        )
    else:
        starts = begins > LIKELY
    groups = np.cumsum(starts | np.diff(inside, prepend=False), dtype=int)
    return [words for words in runs(groups) if inside[words.start]]


def _best_run(
    layout: Layout, chance: Floats, begins: Floats | None, cut: float
) -> tuple[float, range]:
    """The run of words with the greatest total log-odds, found from running sums."""
    if begins is None:
        # Votes do not add up along a run: the best supported one wins, not the longest.
        peak = int(chance.argmax())
        run = next(r for r in runs((chance >= cut).astype(int)) if peak in r)
        return float(chance[peak]), run
    begins = begins.clip(0.05, 0.95)
    gain = logit(chance.clip(_NEGLIGIBLE, 1 - _NEGLIGIBLE)) - logit(max(cut, _NEGLIGIBLE))
    gain += np.log1p(-begins)
    opening = logit(begins) - _MID_CELL_COST * ~layout.starts_cell
    closing = -_MID_CELL_COST * ~np.append(layout.starts_cell[1:], True)
    total = np.cumsum(gain)
    from_start = opening - (total - gain)
    to_end = total + closing + np.maximum.accumulate(from_start)
    last = int(to_end.argmax())
    return float(to_end[last]), range(int(from_start[: last + 1].argmax()), last + 1)
