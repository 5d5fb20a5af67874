"""Learning the clue model, and judging whether it needs the tagger's help."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from eigen_ray.document import Floats, Mask
from eigen_ray.extraction.clue_model import ClueModel, WordClassifier
from eigen_ray.extraction.evidence import Words, word_columns
from eigen_ray.labels.alignment import Alignment
from eigen_ray.models.clues.codes import Clues
from eigen_ray.models.clues.weights import Weights
from eigen_ray.schema import Schema
from eigen_ray.training.corpus import Corpus
from eigen_ray.training.examples import allowed_tags
from eigen_ray.training.ranking import FOLDS, learn_ranker
from eigen_ray.training.regression import fit_classes
from eigen_ray.training.settings import TrainingSettings

_GOOD_ENOUGH, _HARD = 0.97, 0.85  # The clues' F1 on labelled words.
_GOOD_TEACHER = 0.6  # The rules' own.
_DEEP = 12  # Layers, where the tagger must do most of the work.
_STIFFNESS = (3, 20, 150)  # The stiffer, the nearer to the rules. The first wins a near tie.
_TIE = 0.003
_MOST_TRIED = 45  # Documents to cross-validate on.

_Lesson = tuple[Words, Mask, Mask]
"""Words, the classes that a label allows each, and those words that begin a value."""


def learn_clues(corpus: Corpus) -> tuple[ClueModel, float]:
    """The model, and its F1 by cross-validation on the words of classes with many values."""
    schema, lessons = corpus.kind.schema, _lessons(corpus)
    single = [name for name, spec in schema.fields.items() if not spec.many]
    rankers = {name: learn_ranker(corpus, name) for name in single}
    if not lessons:
        return ClueModel(rankers, None), 1
    trials = {
        stiffness: _cross_validate(lessons[:_MOST_TRIED], stiffness) for stiffness in _STIFFNESS
    }
    stiffness = max(
        trials, key=lambda stiffness: trials[stiffness] + _TIE * (stiffness == _STIFFNESS[0])
    )
    words = WordClassifier(_learn_classes(lessons, stiffness), *_learn_joints(lessons))
    return ClueModel(rankers, words), trials[stiffness]


def networks_needed(
    corpus: Corpus, word_f1: float, settings: TrainingSettings, has_sources: bool
) -> Iterator[TrainingSettings]:
    """What `auto` trains beside the clues. Only networks can learn from other types."""
    single = not all(spec.many for spec in corpus.kind.schema.classes.values())
    if has_sources and single:
        yield settings.model_copy(update={"method": "scorer"})
    if word_f1 >= _GOOD_ENOUGH and (single or not has_sources):
        return
    by_rules = _word_f1((words.leaning, allowed) for words, allowed, _ in _lessons(corpus))
    if by_rules >= _GOOD_TEACHER:
        yield settings.model_copy(update={"method": "eigen"})
    else:
        # Poor rules would teach the tagger the very mistakes that the clues have from them.
        layers = settings.layers or (_DEEP if word_f1 < _HARD else None)
        yield settings.model_copy(update={"method": "supervised", "layers": layers})


def _cross_validate(lessons: Sequence[_Lesson], stiffness: float) -> float:
    # Where no such word is labelled, nothing shows that a network would do better.
    if all(allowed[:, 0].all() for _, allowed, _ in lessons):
        return 1
    judged = []
    for fold in range(min(FOLDS, len(lessons)) if len(lessons) > 1 else 0):
        weights = _learn_classes(
            [each for n, each in enumerate(lessons) if n % FOLDS != fold], stiffness
        )
        held_out = lessons[fold::FOLDS]
        judged += [(weights(w.clues) + w.leaning, allowed) for w, allowed, _ in held_out]
    return _word_f1(judged)


def _word_f1(judged: Iterable[tuple[Floats, Mask]]) -> float:
    """Each document has its words' scores for the classes, and those that its label allows."""
    right = predicted = expected = 0
    for scores, allowed in judged:
        chosen = scores.argmax(axis=1)
        fits, sure = allowed[np.arange(len(chosen)), chosen], allowed.sum(axis=1) == 1
        right += (sure & fits & (chosen > 0)).sum()
        predicted += (sure & (chosen > 0)).sum()
        expected += (sure & ~allowed[:, 0]).sum()
    return 2 * right / max(predicted + expected, 1)


def _lessons(corpus: Corpus) -> list[_Lesson]:
    return [
        (voted.evidence.words, *_tags(alignment, corpus.kind.schema))
        for voted, alignment in corpus.labelled
        if voted.evidence and voted.evidence.words
    ]


def _tags(alignment: Alignment, schema: Schema) -> tuple[Mask, Mask]:
    columns = word_columns(schema)
    # Words of a field with one value are background here, and may be a table's cell as well.
    targets = [target for target in alignment.targets if target.field_class in columns]
    unvoted = [np.zeros((size, schema.class_count), bool) for size in alignment.page_sizes]
    tags = np.vstack(
        allowed_tags(Alignment(alignment.page_sizes, alignment.known, targets), unvoted)
    )
    begins, inside = tags[:, 1::2], tags[:, 2::2]
    return np.c_[tags[:, 0], begins | inside][:, columns], (begins & ~inside).sum(axis=1) > 0


def _learn_classes(lessons: Sequence[_Lesson], stiffness: float) -> Weights:
    words, allowed, _ = zip(*lessons, strict=True)
    clues, leaning = np.vstack([w.clues for w in words]), np.vstack([w.leaning for w in words])
    return fit_classes(clues, np.vstack(allowed), leaning, stiffness)


def _learn_joints(lessons: Sequence[_Lesson]) -> tuple[Weights, Weights]:
    """Where a value begins, and where the class changes."""

    def fit(clues: Clues, holds: Mask) -> Weights:
        return fit_classes(clues, np.c_[~holds, holds], np.zeros(2, np.float32), stiffness=1)

    clues = np.vstack([words.joints.clues(allowed.argmax(axis=1)) for words, allowed, _ in lessons])
    valued = np.concatenate([~allowed[:, 0] for _, allowed, _ in lessons])
    begins = np.concatenate([begins for _, _, begins in lessons])[valued]
    wording = np.vstack([words.joints.wording for words, _, _ in lessons])
    changes = [np.diff(allowed.argmax(axis=1), prepend=-1) != 0 for _, allowed, _ in lessons]
    return fit(clues[valued], begins), fit(wording, np.concatenate(changes))
