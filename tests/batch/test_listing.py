import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigen_ray import EigenRayError
from eigen_ray.batch.listing import list_documents
from eigen_ray.batch.naming import name_files
from tests.support.files import pdf


@pytest.fixture
def pile(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    documents = ["may/r1.JPG", "june/r1.jpg", "june/r1.pdf", "re\u0301cu [1].png", "scan-0001"]
    clutter = [".DS_Store", "may/._r1.JPG", "Thumbs.db", "notes.txt", "labels.jsonl"]
    for name in documents + clutter:
        path = tmp_path / "pile" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pdf() if name in documents else b'BMW {"pages": 1}')


def ids(*given):
    return sorted(item.id for item in list_documents(given).inputs)


def test_a_folder_gives_its_documents_and_counts_the_rest(pile):
    listing = list_documents("pile/")
    assert {item.id: item.source for item in listing.inputs} == {
        "june/r1.jpg": "pile/june/r1.jpg",
        "june/r1.pdf": "pile/june/r1.pdf",
        "may/r1": "pile/may/r1.JPG",
        "récu [1]": "pile/re\u0301cu [1].png",
        "scan-0001": "pile/scan-0001",
    }
    assert listing.skipped == {"hidden file": 2, "not a document": 3}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["pile/may/r1.JPG"], ["r1"]),
        (["pile/may", "pile/may/r1.JPG"], ["r1"]),
        (["pile/may/r1.JPG", "pile/june/r1.pdf"], ["june/r1", "may/r1"]),
        (["pile/*/*.pdf"], ["june/r1"]),
        (["pile/ma?"], ["may/r1"]),
        (["**/*.JPG"], ["pile/may/r1"]),
        (["pile/re\u0301cu [1].png"], ["récu [1]"]),
    ],
)
def test_ids_count_from_what_was_given(pile, given, expected):
    assert ids(*given) == expected


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ("pail", "no file or folder .*pail"),
        ("pile/*.tiff", "No documents in"),
        ("pile/labels.jsonl", "not a word file"),
    ],
)
def test_nothing_to_read_is_an_error(pile, given, complaint):
    with pytest.raises(EigenRayError, match=complaint):
        ids(given)


def test_an_id_used_twice_in_word_files_is_refused(shop):
    with pytest.raises(EigenRayError, match=r"line 1 and .* line 3 both have the id 's001'"):
        ids(shop.words([1, 2, 1]))


@given(st.sets(st.from_regex(r"(/[ab]){0,3}/[xy](\.(jpg|pdf)){0,2}", fullmatch=True)), st.data())
def test_different_files_never_share_an_id(paths, data):
    paths = sorted(paths)
    depths = [data.draw(st.integers(1, path.count("/"))) for path in paths]
    assert len(set(name_files(paths, depths))) == len(paths)
