import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from eigen_ray.document import Document, Page
from eigen_ray.models.scorer import Scorer, field_keys
from eigen_ray.models.surroundings import token_of
from eigen_ray.schema import Schema
from eigen_ray.values import TypedDocument
from tests.support.pages import typed

SCHEMA = Schema(name="x", fields={"total": "amount", "name": "text", "day": "date"})


def untrained(schema=SCHEMA, seed=0):
    vocabulary = torch.tensor(sorted(map(token_of, ["", "total", "tally", "ann", "bob"])))
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        return Scorer(vocabulary, torch.tensor(field_keys(schema))).eval()


SCORER = untrained()


def score(page, field, text):
    document = typed(page)
    texts = [mention.text for mention in document.candidates(SCHEMA.fields[field].type)]
    return SCORER.predict(document, SCHEMA)[field][texts.index(text)]


def test_a_score_depends_on_the_neighbours_and_not_on_the_candidates_own_value():
    assert score("total  12.50", "total", "12.50") == score("total  98.76", "total", "98.76")
    assert score("total  ann", "name", "ann") == score("total  bob", "name", "bob")
    assert score("total  ann", "name", "ann") != score("tally  ann", "name", "ann")
    assert score("total  ann", "name", "ann") != score("total\nann", "name", "ann")


def test_a_caption_in_the_values_own_word_is_a_neighbour():
    assert score("total:12.50", "total", "12.50") != score("tally:12.50", "total", "12.50")


_WORDS = st.tuples(
    st.sampled_from(["total", "9.00", "", "1/2/2024", "a:", "-", "(x)", "é"]),
    st.lists(st.integers(0, 100), min_size=4, max_size=4),
)


@given(st.lists(st.lists(_WORDS, max_size=12), max_size=3))
def test_every_candidate_of_any_pages_gets_a_probability(pages):
    read = [
        Page.from_units(100, 100, [t for t, _ in page], [b for _, b in page], origin="word file")
        for page in pages
    ]
    document = TypedDocument(Document("a", "", tuple(read)))
    for name, chances in SCORER.predict(document, SCHEMA).items():
        assert len(chances) == len(document.candidates(SCHEMA.fields[name].type))
        assert np.all((chances > 0) & (chances < 1))


def test_a_new_type_inherits_the_encoder_and_the_fields_that_it_shares():
    other = Schema(name="y", fields={"day": "date", "name": "amount"})
    heir = Scorer.inheriting(SCORER.state_dict(), torch.tensor(field_keys(other)))
    assert torch.equal(heir.words.weight, SCORER.words.weight)
    assert torch.equal(heir.field_embeddings[0], SCORER.field_embeddings[2])
    assert heir.field_embeddings[1].tolist() != pytest.approx(SCORER.field_embeddings[1].tolist())
