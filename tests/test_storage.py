import pytest

from eigen_ray.storage import Location, replacing_folder


def test_a_failed_write_leaves_the_old_file(tmp_path):
    location = Location.of(tmp_path / "out.txt")
    location.write(b"old")
    with pytest.raises(KeyboardInterrupt), location.replacing() as draft:
        draft.write_bytes(b"half")
        raise KeyboardInterrupt
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("out.txt", b"old")]


def test_a_folder_is_replaced_whole_or_not_at_all(tmp_path):
    folder = tmp_path / "model"
    with replacing_folder(folder) as draft:
        (draft / "first").touch()
    with pytest.raises(KeyboardInterrupt), replacing_folder(folder) as draft:
        (draft / "second").touch()
        raise KeyboardInterrupt
    assert [path.name for path in tmp_path.rglob("*")] == ["model", "first"]
    with replacing_folder(folder) as draft:
        (draft / "third").touch()
    assert [path.name for path in tmp_path.rglob("*")] == ["model", "third"]


def test_a_uri_is_shown_without_its_credentials():
    location = Location.of("s3://key:secret@bucket/scans?endpoint_override=127.0.0.1:9") / "a.pdf"
    assert str(location) == "s3://bucket/scans/a.pdf"
    assert "secret" not in repr(location)
