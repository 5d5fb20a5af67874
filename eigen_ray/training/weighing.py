"""Learning the clue model, and judging whether it needs the tagger's help."""

from collections.abc import Sequence

import numpy as np

from eigen_ray.document import Mask
from eigen_ray.extraction.clue_model import ClueModel, WordClassifier
from eigen_ray.extraction.evidence import Words, word_columns
from eigen_ray.extraction.model import Method
from eigen_ray.labels.alignment import Alignment
from eigen_ray.schema import Schema
from eigen_ray.training.corpus import Corpus
from eigen_ray.training.examples import allowed_tags
from eigen_ray.training.ranking import FOLDS, learn_ranker
from eigen_ray.training.regression import fit_classes

_GOOD_ENOUGH = 0.97

_Lesson = tuple[Words, Mask, Mask]
"""Words, the classes that a label allows each, and those words that begin a value."""


def learn_clues(corpus: Corpus) -> ClueModel:
    schema = corpus.kind.schema
    single = [name for name, spec in schema.fields.items() if not spec.many]
    lessons = _lessons(corpus)
    words = _learn_words(lessons) if lessons else None
    return ClueModel({name: learn_ranker(corpus, name) for name in single}, words)


def networks_needed(corpus: Corpus, has_sources: bool) -> list[Method]:
    """What `auto` trains beside the clues. Only networks can learn from other types."""
    single = not all(spec.many for spec in corpus.kind.schema.classes.values())
    methods: list[Method] = ["scorer"] if has_sources and single else []
    return [*methods, "eigen"] if _word_accuracy(corpus) < _GOOD_ENOUGH else methods


def _word_accuracy(corpus: Corpus) -> float:
    """The clue model's F1 on the words of classes with many values, by cross-validation."""
    lessons = _lessons(corpus)
    if len(lessons) < 2:
        return 0 if lessons else 1
    right = predicted = expected = 0
    for fold in range(min(FOLDS, len(lessons))):
        model = _learn_words([each for n, each in enumerate(lessons) if n % FOLDS != fold])
        for words, allowed, _ in lessons[fold::FOLDS]:
            chosen = model.chances(words).argmax(axis=1)
            fits, sure = allowed[np.arange(len(chosen)), chosen], allowed.sum(axis=1) == 1
            right += (sure & fits & (chosen > 0)).sum()
            predicted += (sure & (chosen > 0)).sum()
            expected += (sure & ~allowed[:, 0]).sum()
    return 2 * right / (predicted + expected) if expected else 1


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


def _learn_words(lessons: Sequence[_Lesson]) -> WordClassifier:
    words, allowed, begins = zip(*lessons, strict=True)
    clues, leaning = np.vstack([w.clues for w in words]), np.vstack([w.leaning for w in words])
    joints = np.vstack([w.joints.clues(own.argmax(axis=1)) for w, own, _ in lessons])
    valued = ~np.vstack(allowed)[:, 0]
    opening = np.concatenate(begins)[valued]
    return WordClassifier(
        fit_classes(clues, np.vstack(allowed), leaning, stiffness=3),
        fit_classes(joints[valued], np.c_[~opening, opening], np.zeros(2, np.float32), stiffness=1),
    )
