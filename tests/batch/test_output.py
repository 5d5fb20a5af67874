import os
import shutil
from functools import partial

import duckdb
import pandas as pd
import pytest
from filelock import FileLock

import eigen_ray
from eigen_ray import EigenRayError, Limits, RunOptions
from eigen_ray.batch.store import Store
from eigen_ray.storage import Location
from tests.support.files import encoded, endless_pdf, pdf, picture, write_lines

pytestmark = pytest.mark.slow


def bill(total):
    return pdf(partial(write_lines, lines=["Sold to one of our customers", f"Total {total}"]))


@pytest.fixture
def pile(tmp_path):
    folder = tmp_path / "pile"
    folder.mkdir()
    for number in range(3):
        (folder / f"{number}.pdf").write_bytes(bill(f"{number}.50"))
    return folder


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def totals(out):
    rows = duckdb.execute(
        "select id, fields.total.value from read_parquet(?)", [f"{out}/*.parquet"]
    )
    return sorted(rows.fetchall())


def test_pandas_and_duckdb_open_the_folder_as_it_is(shop, pile, out):
    eigen_ray.extract_to(shop.type, pile, out)
    assert totals(out) == [("0", "0.50"), ("1", "1.50"), ("2", "2.50")]
    assert pd.read_parquet(out).fields[1]["total"]["text"] == "1.50"
    assert list(eigen_ray.load_records(out)) == list(eigen_ray.extract(shop.type, pile))


def test_a_rerun_does_only_what_is_new_or_changed(shop, pile, out):
    eigen_ray.extract_to(shop.type, pile, out)
    before = (pile / "1.pdf").stat()
    (pile / "1.pdf").write_bytes(bill("7.50"))
    os.utime(pile / "1.pdf", ns=(before.st_atime_ns, before.st_mtime_ns))
    (pile / "3.pdf").write_bytes(bill("3.50"))
    summary = eigen_ray.extract_to(shop.type, pile, out)
    assert str(summary) == "2 done, 2 skipped (2 already done), 0 failed"
    assert totals(out) == [("0", "0.50"), ("1", "7.50"), ("2", "2.50"), ("3", "3.50")]


def test_a_changed_rule_redoes_every_record_but_no_reading(shop, tmp_path, out):
    scan = tmp_path / "scan.png"
    scan.write_bytes(encoded(picture()))
    eigen_ray.extract_to(shop.type, scan, out)
    (kept,) = tmp_path.glob("out.work/read/*/*")
    written = kept.stat().st_mtime_ns
    shop.add_rules('@votes_for("clerk")\ndef first_line(page): return page.top_lines(1)')
    assert eigen_ray.extract_to(shop.type, scan, out).done == 1
    (record,) = eigen_ray.load_records(out)
    assert record.fields["clerk"].value == "Corner Shop Limited"
    assert [path.stat().st_mtime_ns for path in tmp_path.glob("out.work/read/*/*")] == [written]


def test_other_ocr_settings_reuse_nothing(shop, pile, out, tmp_path):
    eigen_ray.extract_to(shop.type, pile, out)
    assert (
        eigen_ray.extract_to(shop.type, pile, out, ocr=eigen_ray.OcrSettings(engine="doctr")).done
        == 3
    )
    assert len(list(tmp_path.glob("out.work/read/*/*"))) == 6


def test_a_changed_schema_leaves_one_arrow_schema(shop, pile, out):
    eigen_ray.extract_to(shop.type, pile, out)
    with (shop.type / "type.yaml").open("a") as file:
        file.write("  tax: amount\n")
    eigen_ray.extract_to(shop.type, pile, out)
    assert ["tax" in fields for fields in pd.read_parquet(out).fields] == [True] * 3


def test_rows_left_twice_by_a_crash_are_pruned(shop, pile, out):
    eigen_ray.extract_to(shop.type, pile, out)
    store = Store(Location.of(out))
    store.append(list(store.tables(["1"])))
    assert len(totals(out)) == 4
    assert eigen_ray.extract_to(shop.type, pile, out).done == 0
    assert len(totals(out)) == 3


def test_every_kind_of_bad_document_costs_only_itself(shop, pile, out):
    bad = {"empty": b"", "cut": bill(1)[:300], "locked": pdf(encrypt="x"), "endless": endless_pdf()}
    for name, data in (
        bad | {"huge": bill(1) + bytes(10**6), "blank": pdf(lambda _: None)}
    ).items():
        (pile / f"{name}.pdf").write_bytes(data)
    for word in ("crash", "raise"):
        (pile / f"{word}.pdf").write_bytes(bill(word))
    shop.add_rules("""
import ctypes
@votes_for("total")
def risky(page):
    if page.phrase("crash"): ctypes.string_at(0)
    if page.phrase("raise"): raise KeyError("oops")
    return ~page.words
""")
    options = RunOptions(limits=Limits(deadline=6, megabytes=0.5))
    summary = eigen_ray.extract_to(shop.type, pile, out, options=options)
    assert {id: error.partition(":")[0] for id, error in summary.errors.items()} == {
        "crash": "crashed",
        "cut": "unreadable",
        "empty": "empty",
        "endless": "timed out",
        "huge": "too large",
        "locked": "encrypted",
        "raise": "rule failed",
    }
    records = {record.id: record for record in eigen_ray.load_records(out)}
    assert {id: r.error for id, r in records.items() if r.status == "error"} == summary.errors
    assert (summary.done, records["blank"].fields["total"]) == (4, None)


def test_a_failure_stays_counted_until_it_is_retried(shop, pile, out):
    (pile / "long.pdf").write_bytes(pdf(write_lines, write_lines))
    eigen_ray.extract_to(shop.type, pile, out, options=RunOptions(limits=Limits(pages=1)))
    assert eigen_ray.extract_to(shop.type, pile, out).failed == {"too large": 1}
    summary = eigen_ray.extract_to(shop.type, pile, out, retry_failed=True)
    assert (summary.done, summary.errors, len(totals(out))) == (1, {}, 4)


def test_a_bad_line_of_a_word_file_is_one_error(shop):
    words = shop.words(range(3))
    lines = words.read_text().splitlines()
    words.write_text("\r\n".join([lines[0], lines[1][:50], "", lines[2]]), "utf-8-sig")
    first, broken, last = eigen_ray.extract(shop.type, words)
    assert (first.error, last.error) == (None, None)
    assert "words.jsonl, line 2" in broken.error


def test_records_of_files_that_have_gone_are_never_dropped_or_left_stale_silently(shop, pile, out):
    eigen_ray.extract_to(shop.type, pile, out)
    (pile / "0.pdf").unlink()
    eigen_ray.extract_to(shop.type, pile, out)
    assert len(totals(out)) == 3
    shop.add_rules("# Changed.")
    with pytest.raises(EigenRayError, match="another model"):
        eigen_ray.extract_to(shop.type, pile, out)
    eigen_ray.extract_to(shop.type, pile, out, overwrite=True)
    assert len(totals(out)) == 2


def test_a_namesake_from_another_folder_does_not_replace_a_record(shop, pile, out, tmp_path):
    eigen_ray.extract_to(shop.type, pile, out)
    with pytest.raises(EigenRayError, match=r"pile/0\.pdf, whose id .*other/0\.pdf shares"):
        eigen_ray.extract_to(shop.type, shutil.copytree(pile, tmp_path / "other"), out)


def test_a_file_whose_id_changes_is_held_once(shop, pile, out):
    eigen_ray.extract_to(shop.type, pile, out)
    shutil.copy(pile / "0.pdf", pile / "0.png")
    eigen_ray.extract_to(shop.type, pile, out)
    assert [id for id, _ in totals(out)] == ["0.pdf", "0.png", "1", "2"]


def test_what_is_not_ours_is_not_overwritten(shop, pile, tmp_path):
    sheet = tmp_path / "out.csv"
    with pytest.raises(EigenRayError, match="not an eigen-ray output"):
        eigen_ray.extract_to(shop.type, pile, shop.type, overwrite=True)
    for _ in range(2):
        eigen_ray.extract_to(shop.type, pile, sheet)
    sheet.write_text("corrected by hand")
    with pytest.raises(EigenRayError, match="not as eigen-ray left it"):
        eigen_ray.extract_to(shop.type, pile, sheet)
    assert sheet.read_text() == "corrected by hand"
    eigen_ray.extract_to(shop.type, pile, sheet, overwrite=True)
    assert len(pd.read_csv(sheet)) == 3


def test_two_runs_cannot_share_an_output(shop, pile, out):
    eigen_ray.extract_to(shop.type, pile, out)
    with FileLock(out / ".lock"), pytest.raises(EigenRayError, match="Another run"):
        eigen_ray.extract_to(shop.type, pile, out)


@pytest.mark.parametrize("name", ["words", "words.jsonl"])
def test_the_output_of_read_gives_the_records_that_the_files_do(shop, pile, name):
    (pile / "empty.pdf").touch()
    expected = list(eigen_ray.extract(shop.type, pile))
    for _ in range(2):  # The output lies among the inputs, and must not become one.
        eigen_ray.read_to(pile, pile / name)
    assert list(eigen_ray.extract(shop.type, pile / name)) == expected
