import json
import subprocess
import sys

import pytest

from tests.support.commands import json_lines, run
from tests.support.files import encoded, picture
from tests.support.shop import sale

pytestmark = pytest.mark.slow


def test_from_init_to_records(shop):
    kind, model, scan = (shop.folder / name for name in ("mine", "model", "scan.jpg"))
    words, labels = shop.words(range(12)), shop.labels(range(4))
    scan.write_bytes(encoded(picture(), "JPEG"))
    run("init", kind, "--from", "receipt")
    assert "first_line_of_heading" in run("rules", kind, scan).stdout

    table = run("rules", shop.type, words, "--labels", labels).stdout
    row = next(line for line in table.splitlines() if line.startswith("beside_total"))
    assert row.split() == [
        "beside_total",
        "total",
        "12",
        "10.0%",
        "(12)",
        "0%",
        "0%",
        "100.0%",
        "(4/4)",
    ]

    cage = ["--method", "cage", "--no-learn-rules"]
    trained = run("train", shop.type, words, "--labels", labels, "--out", model, *cage)
    assert "No rule votes for clerk" in trained.stderr
    scores = json.loads(run("evaluate", model, words, "--labels", labels, "--json").stdout)
    assert (scores["f1"], scores["by_name"]) == (0.8, {"clerk": 0, "date": 1, "total": 1})
    assert (scores["macro_max_f1"], scores["coverage"]["clerk"]["proposed"]) == (0.6667, 4)
    table = run("evaluate", model, words, "--labels", labels).stdout
    assert ["clerk", "100.0%", "0", "0", "4"] in [line.split() for line in table.splitlines()]
    (record,) = json_lines(run("extract", model, scan).stdout)
    assert (record["id"], record["fields"]["total"]["value"]) == ("scan", "19.08")


def test_suggested_rules_can_be_appended_and_then_extract_alone(shop):
    words, labels = shop.words(range(8)), shop.labels(range(8))
    shop.add_rules(run("rules", shop.type, words, "--labels", labels, "--suggest").stdout)
    (record,) = json_lines(run("extract", shop.type, shop.words([99])).stdout)
    assert {name: held["value"] for name, held in record["fields"].items()} == sale(99)[1]


def test_some_failures_give_status_1_and_only_records_reach_standard_output(shop):
    shop.add_rules(
        '@votes_for("total")\ndef chatty(page):\n    print("hello")\n    return ~page.words'
    )
    shop.add_rules('\nprint("loaded")')
    (shop.folder / "empty.png").touch()
    result = run("extract", shop.type, shop.words([1]), shop.folder / "empty.png", status=1)
    assert [record["status"] for record in json_lines(result.stdout)] == ["ok", "error"]
    assert result.stderr.splitlines()[-1] == "1 done, 0 skipped, 1 failed (1 empty)."


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("extract nowhere words.jsonl", "nowhere does not exist. Give a folder made by `train`"),
        ("extract shop nothing.pdf", "no file or folder"),
        ("init shop", "holds a type already"),
        ("init new --from nonsense", "No starter 'nonsense'. Choose from form, invoice"),
        ("evaluate receipt words.jsonl --labels labels.jsonl", "unknown field 'clerk'"),
        ("train shop words.jsonl --labels none.csv --out m", "no label file"),
        ("train shop words.jsonl --labels labels.jsonl --out m --steps 0", "steps: "),
        (
            "train shop words.jsonl --labels labels.jsonl --out m --method eigen --no-ray "
            "--backbone shop",
            "backbone",
        ),
        ("read words.jsonl --out o --ocr doctr --ocr-weights none", "Check --ocr-weights"),
        ("samples nonsense out", "No starter 'nonsense'"),
        ("train shop words.jsonl --labels labels.jsonl --out m --source none.yaml", "Cannot open"),
        ("train shop words.jsonl --labels labels.jsonl --out m --transfer fine-tune", "--source"),
        ("rules shop words.jsonl --suggest", "Give --labels"),
        ("demo shop", "not empty"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(shop, arguments, complaint):
    shop.words([1]), shop.labels([1])
    result = run(*arguments.split(), status=2, cwd=shop.folder)
    (line,) = result.stderr.splitlines()
    assert line.startswith("Error: ")
    assert complaint in line


def test_a_few_files_load_neither_ray_nor_torch_and_leave_nothing_behind(shop):
    (shop.folder / "scan.png").write_bytes(encoded(picture()))
    before = set(shop.folder.rglob("*"))
    script = (
        "import sys, eigen_ray, eigen_ray.cli\n"
        "print(*(r.fields['total'].value for r in eigen_ray.extract('shop', 'scan.png')))\n"
        "print({'ray', 'torch'} & sys.modules.keys())"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=shop.folder, text=True)
    assert printed.split() == ["19.08", "set()"]
    assert set(shop.folder.rglob("*")) == before
