"""The batch of each step: a function of the seed and the step alone.

Every worker can therefore work out the whole batch, and a resumed run needs no sampler state.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from eigen_ray.models.windows import NO_PIECE, Encoded
from eigen_ray.training.examples import Example

_MASKED_WORDS = 0.1
_DROPPED_LINES = 0.5
_JITTER = 0.1


class Batches:
    def __init__(
        self, labelled: list[Example], pool: list[Example], size: int, seed: int, mask_id: int
    ) -> None:
        self._seed, self._mask_id = seed, mask_id
        pool = [example for example in pool if example.heard[:, 1:].any()]
        from_labels = size if not pool else max(size // 3, 1) if labelled else 0
        self._streams = [
            (_Stream(labelled, (seed, 0)), from_labels),
            (_Stream(pool, (seed, 1)), size - from_labels),
        ]

    def __getitem__(self, step: int) -> list[Example]:
        rng = np.random.default_rng((self._seed, 2, step))
        return [
            self._vary(stream[step * count + slot], rng)
            for stream, count in self._streams
            for slot in range(count)
        ]

    def _vary(self, example: Example, rng: np.random.Generator) -> Example:
        """Drop dull lines, hide some words and move the boxes, so that few pages go further."""
        line = example.line - example.line[0]
        keep = rng.random(line[-1] + 1) >= rng.uniform(0, 2 * _DROPPED_LINES)
        for shift in (-1, 0):  # A caption may stand on the line above its value.
            keep[(line[example.telling] + shift).clip(0)] = True
        example = example[keep[line]] if keep.any() else example

        pieces = example.words.pieces.copy()
        hidden = rng.random(len(pieces)) < _MASKED_WORDS
        pieces[hidden[:, None] & (pieces != NO_PIECE)] = self._mask_id
        start, stop = np.tile(rng.uniform(0, _JITTER, (2, 2)), 2)
        boxes = start + example.words.boxes * (1 - start - stop)
        return replace(example, words=Encoded(pieces, boxes))


class _Stream:
    """An endless shuffle of the windows that hold a field, and at most as many that hold none."""

    def __init__(self, examples: list[Example], seed: tuple[int, int]) -> None:
        self._telling = [example for example in examples if example.telling.any()]
        self._dull = [example for example in examples if not example.telling.any()]
        self._length = len(self._telling) + min(len(self._dull), max(len(self._telling), 1))
        self._seed = seed
        self._epoch = lru_cache(maxsize=1)(self._shuffle)

    def __getitem__(self, index: int) -> Example:
        epoch, position = divmod(index, self._length)
        return self._epoch(epoch)[position]

    def _shuffle(self, epoch: int) -> list[Example]:
        rng = np.random.default_rng((*self._seed, epoch))
        dull = [self._dull[index] for index in rng.permutation(len(self._dull))]
        chosen = (self._telling + dull)[: self._length]
        return [chosen[index] for index in rng.permutation(self._length)]
