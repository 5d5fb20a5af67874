"""From the scores of single words to spans of text."""

import numpy as np
from scipy.special import logit

from eigen_ray.document import Floats, Indices, Mask
from eigen_ray.layout import Layout, runs

_EPSILON = 1e-4
_MID_CELL_COST = 2.0  # In log-odds, for text that starts or stops between two words of a cell.
_PROSE = 9  # Words in a cell.
_LINES_APART = 2
_MOST_COLUMNS = 12


def every_span(layout: Layout, inside: Mask, begins: Mask | None) -> list[list[int]]:
    """Part the words of a class into values. One may wrap beside another column."""
    new_line = np.diff(layout.line, prepend=0) > 0
    if begins is None:
        # Each cell is a value of its own, unless it carries on a line of prose.
        in_prose = np.bincount(layout.cell)[layout.cell] >= _PROSE
        begins = layout.starts_cell & ~(np.roll(in_prose, 1) & new_line)
    left, _, right, _ = layout.boxes.T
    spans: list[list[int]] = []
    cuts = begins | new_line | np.diff(inside, prepend=False)
    for run in runs(np.cumsum(cuts, dtype=int)):
        first, last = run[0], run[-1]
        if not inside[first]:
            continue
        recent = reversed(spans[-_MOST_COLUMNS:] if not begins[first] else [])
        near = [s for s in recent if 0 < layout.line[first] - layout.line[s[-1]] <= _LINES_APART]
        above = [s for s in near if min(left[s]) < right[last] and left[first] < max(right[s])]
        if carried := above or [span for span in near if span[-1] == first - 1]:
            carried[0].extend(run)
        else:
            spans.append(list(run))
    return spans


def chance_of_ends(words: list[int], inside: Mask, begins: Floats) -> float:
    """That a span is one value, rather than several or part of a longer one."""
    after = words[-1] + 1
    ends = [words[0], after] if after < len(inside) and inside[after] else [words[0]]
    return float(np.maximum(begins, 1 - begins)[ends].prod() * (1 - begins[words[1:]]).prod())


def along_chains(chances: Floats, bond: Floats) -> Floats:
    """Posteriors of (words, classes), if sharing the previous word's class has odds `1 + bond`.

    This is the forward-backward algorithm, run on all unbroken chains at once.
    """
    position = np.arange(len(bond))
    depth = position - np.maximum.accumulate(np.where(bond > 0, 0, position))
    levels = np.split(np.argsort(depth, kind="stable"), np.cumsum(np.bincount(depth)))[1:-1]

    def pull(beliefs: Floats, words: Indices) -> Floats:
        return 1 + bond[words, None] * beliefs / beliefs.sum(axis=1, keepdims=True)

    forward, backward = chances.astype(float), np.ones(chances.shape)
    for words in levels:
        forward[words] *= pull(forward[words - 1], words)
    for words in reversed(levels):
        backward[words - 1] = pull(chances[words] * backward[words], words)
    forward *= backward
    return forward / forward.sum(axis=1, keepdims=True)


def best_run(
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
