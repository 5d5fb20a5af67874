from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from eigen_ray.extraction.spans import along_chains, chance_of_ends, every_span
from tests.support.pages import typed


def spans(page, inside, begins):
    (layout,) = typed(page).layouts
    marks = [np.isin(layout.texts, words.split()) for words in (inside, begins or "")]
    found = every_span(layout, marks[0], marks[1] if begins else None)
    return [" ".join(layout.texts[word] for word in span) for span in found]


def test_a_value_that_wraps_beside_another_keeps_its_own_lines():
    page = "green tea    rye bread    9.00\nin bags"
    found = spans(page, "green tea rye bread in bags", "green rye")
    assert found == ["green tea in bags", "rye bread"]


def test_without_word_of_beginnings_cells_stay_apart_but_prose_runs_on():
    page = "a b c d e f g h i\nj k\nl m    n"
    assert spans(page, page, None) == ["a b c d e f g h i j k", "l m", "n"]


@given(st.lists(st.sampled_from([0, 0.5, 9]), max_size=5), st.integers(0, 9))
def test_smoothing_equals_a_sum_over_every_tagging(bonds, seed):
    bond = np.array([0, *bonds])
    chances = np.random.default_rng(seed).dirichlet([1] * 3, len(bond))
    words, expected = np.arange(len(bond)), np.zeros_like(chances)
    for classes in product(range(3), repeat=len(bond)):
        kept = np.diff(classes, prepend=-1) == 0
        expected[words, classes] += np.prod(chances[words, classes] * (1 + bond * kept))
    assert np.allclose(along_chains(chances, bond), expected / expected[0].sum())


def test_a_span_is_surer_the_surer_its_ends_are():
    inside = np.array([True, True, True, False])
    assert chance_of_ends([0, 1], inside, np.array([1.0, 0, 1, 0.5])) == 1
    assert chance_of_ends([0, 1], inside, np.array([1.0, 0.4, 1, 0.5])) == 0.6
    assert chance_of_ends([0, 1], inside, np.array([1.0, 0, 0.6, 0.5])) == 0.6
    assert chance_of_ends([2], inside, np.array([1.0, 0, 1, 0.5])) == 1
