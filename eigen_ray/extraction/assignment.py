"""Choosing each field's value from the scores of words."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from eigen_ray.document import Floats
from eigen_ray.layout import Layout, runs
from eigen_ray.record import Value
from eigen_ray.schema import Field, Schema
from eigen_ray.values import FREE_KINDS, Mention, Reading, TypedDocument, tidy

DEFAULT_THRESHOLD = 0.3
LIKELY = 0.5
_EPSILON = 1e-4
_MID_CELL_COST = 2.0  # In log-odds, for text that starts or stops between two words of a cell.


@dataclass(frozen=True)
class WordScores:
    """One page's (words, classes) arrays: P(class), and P(a value begins here | class).

    Models that know nothing of where values begin give no `begins`.
    """

    classes: Floats
    begins: Floats | None = None


@dataclass(frozen=True)
class _Choice:
    mention: Mention
    confidence: float


def assign(
    document: TypedDocument,
    scores: Sequence[WordScores],
    schema: Schema,
    thresholds: Mapping[str, float],
) -> dict[str, list[Value]]:
    """The values of each field, in reading order. A value always comes from the page."""
    found = {}
    taken: Counter[tuple[int, range]] = Counter()
    for name, spec in schema.fields.items():
        column = schema.class_of(name)
        threshold = thresholds.get(name, DEFAULT_THRESHOLD)
        chances = [page.classes[:, column] for page in scores]
        if spec.type in FREE_KINDS:
            begins = [None if page.begins is None else page.begins[:, column] for page in scores]
            choices = _choose_text(document, chances, begins, spec)
        else:
            choices = _choose_typed(document, chances, spec, taken)
        found[name] = [_value(document, c) for c in choices if c.confidence >= threshold]
    return found


def _choose_typed(
    document: TypedDocument, chances: list[Floats], spec: Field, taken: Counter[tuple[int, range]]
) -> list[_Choice]:
    choices = [
        choice
        for page, chance in enumerate(chances)
        for choice in _without_overlaps(document, page, chance, spec)
    ]
    if spec.many or not choices:
        return choices
    best = max(choices, key=lambda choice: choice.confidence)
    # One word can print two values, as in 01/11/20-01/17/20: fields take them in turn.
    place = best.mention.page, best.mention.words
    twins = [c for c in choices if (c.mention.page, c.mention.words) == place]
    taken[place] += 1
    return [twins[min(taken[place], len(twins)) - 1]]


def _without_overlaps(
    document: TypedDocument, page: int, chance: Floats, spec: Field
) -> Iterator[_Choice]:
    """Score mentions, choosing between `1 234,50` and its parts by the words that differ."""
    texts = document.layouts[page].texts
    choices = []
    covering: dict[int, list[_Choice]] = defaultdict(list)
    for mention in document.mentions_on(page, spec.type):
        # A rule or a span may well leave out the currency or the unit.
        core = [w for w in mention.words if any(map(str.isdigit, texts[w]))] or list(mention.words)
        choices.append(_Choice(mention, float(chance[core].min())))
        for word in mention.words:
            covering[word].append(choices[-1])

    def beats(rival: _Choice, choice: _Choice) -> bool:
        longer = len(rival.mention.words) - len(choice.mention.words)
        if longer > 0:
            return rival.confidence >= choice.confidence / 2
        return longer < 0 and choice.confidence < rival.confidence / 2

    for choice in choices:
        if not any(beats(rival, choice) for w in choice.mention.words for rival in covering[w]):
            yield choice


def _choose_text(
    document: TypedDocument, chances: list[Floats], begins: list[Floats | None], spec: Field
) -> list[_Choice]:
    pages = list(enumerate(zip(document.layouts, chances, begins, strict=True)))
    if spec.many:
        spans = [(page, words) for page, parts in pages for words in _every_run(*parts)]
    else:
        # Where no word is likely, the best guess is still worth weighing against the threshold.
        cut = min(LIKELY, max((chance.max(initial=0) for chance in chances), default=0) / 2)
        ranked = [(*_best_run(*parts, cut), page) for page, parts in pages if len(parts[0])]
        spans = [(page, words) for _, words, page in sorted(ranked, key=lambda r: -r[0])[:1]]
    choices = []
    for page, words in spans:
        text = " ".join(filter(None, document.layouts[page].texts[words.start : words.stop]))
        mention = Mention(page, words, text, (Reading(tidy(spec.type, text)),))
        choices.append(_Choice(mention, float(chances[page][words].mean())))
    return [choice for choice in choices if choice.mention.text]


def _every_run(layout: Layout, chance: Floats, begins: Floats | None) -> list[range]:
    inside = chance > LIKELY
    starts = layout.starts_cell if begins is None else begins > LIKELY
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
    gain = logit(chance.clip(_EPSILON, 1 - _EPSILON)) - logit(max(cut, _EPSILON))
    gain += np.log1p(-begins)
    opening = logit(begins) - _MID_CELL_COST * ~layout.starts_cell
    closing = -_MID_CELL_COST * ~np.append(layout.starts_cell[1:], True)
    total = np.cumsum(gain)
    from_start = opening - (total - gain)
    to_end = total + closing + np.maximum.accumulate(from_start)
    last = int(to_end.argmax())
    return float(to_end[last]), range(int(from_start[: last + 1].argmax()), last + 1)


def _value(document: TypedDocument, choice: _Choice) -> Value:
    mention = choice.mention
    layout = document.layouts[mention.page]
    words = layout.order[mention.words]
    boxes = layout.page.boxes[words].astype(float)
    reading, *others = document.settle(mention)
    review = [f"ambiguous: could also be {other.value}" for other in others]
    if choice.confidence < LIKELY:
        review.append("low confidence")
    return Value(
        value=reading.value,
        text=mention.text,
        page=mention.page + 1,
        box=np.r_[boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)].round(4).tolist(),
        words=words.tolist(),
        confidence=round(choice.confidence, 4),
        review=review,
        details=dict(reading.details),
    )
