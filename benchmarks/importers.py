"""Turn one split of SROIE, CORD or FUNSD, as published, into a word file and a label file.

sroie      SOURCE holds box/ and entities/, and img/ if there are scans.
cord       SOURCE holds the receipts' JSON files; every class, as spans.
cord3      The same, in the EIGEN paper's three classes.
funsd      SOURCE holds annotations/ and images/.
"""

import argparse
import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PIL import Image

from eigen_ray.values import conventions_of, parse, settle

Imported = Iterator[tuple[str, dict, dict]]
"""Each document's id, its page, and its label."""


def sroie(source: Path) -> Imported:
    for path in sorted((source / "entities").glob("*.txt")):
        # A few of the published files are not UTF-8.
        lines = (source / "box" / path.name).read_text("utf-8-sig", errors="replace").splitlines()
        words = [word for line in lines if line.strip() for word in _cut_line(line)]
        entities = json.loads(path.read_text("utf-8-sig", errors="replace"))
        fields = {name: _sroie_value(name, text) for name, text in entities.items() if text.strip()}
        yield path.stem, _page(words, source / "img" / f"{path.stem}.jpg"), {"fields": fields}


def _cut_line(line: str) -> Iterator[dict]:
    """SROIE has boxes for lines only; each word gets the share that its characters have."""
    *corners, text = line.split(",", 8)
    left, top, right, bottom = _box([int(number) for number in corners])
    pitch = (right - left) / max(len(text), 1)
    for word in re.finditer(r"\S+", text):
        start, end = (round(left + pitch * position) for position in word.span())
        yield {"text": word[0], "box": [start, top, end, bottom]}


def _sroie_value(name: str, text: str) -> str:
    kind = {"date": "date", "total": "amount"}.get(name, "text")
    readings = settle(parse(kind, text, "en_MY"), conventions_of("en_MY"))
    return readings[0].value if readings else text


def cord(source: Path, field_of: Callable[[str], str | None]) -> Imported:
    for path in sorted(source.rglob("*.json")):
        receipt = json.loads(path.read_bytes())
        groups = [
            (field_of(line["category"]), [_cord_word(word) for word in line["words"]])
            for line in receipt["valid_line"]
        ]
        words, label = _spans(groups)
        yield path.stem, receipt["meta"]["image_size"] | {"words": words}, label


def _cord_word(word: dict) -> dict:
    corners = [word["quad"][f"{axis}{corner}"] for corner in "1234" for axis in "xy"]
    return {"text": word["text"], "box": _box(corners)}


def _three_classes(category: str) -> str | None:
    if category.endswith("nm"):
        return "menu"
    if category.endswith("cnt"):
        return "quantity"
    return "price" if category.endswith(("price", "etc", "subtotal")) else None


def funsd(source: Path) -> Imported:
    for path in sorted((source / "annotations").glob("*.json")):
        form = json.loads(path.read_bytes())["form"]
        words, label = _spans(
            [(None if part["label"] == "other" else part["label"], part["words"]) for part in form]
        )
        yield path.stem, _page(words, source / "images" / f"{path.stem}.png"), label


def _spans(groups: list[tuple[str | None, list[dict]]]) -> tuple[list[dict], dict]:
    words, spans = [], []
    for field, members in groups:
        start = len(words)
        words += [word for word in members if word["text"].strip()]
        if field and len(words) > start:
            spans.append({"field": field, "page": 1, "words": list(range(start, len(words)))})
    return words, {"spans": spans}


def _box(corners: list[int]) -> list[int]:
    xs, ys = corners[::2], corners[1::2]
    return [min(xs), min(ys), max(xs), max(ys)]


def _page(words: list[dict], image: Path) -> dict:
    if image.exists():
        with Image.open(image) as opened:
            width, height = opened.size
    else:
        width, height = (max((word["box"][side] for word in words), default=1) for side in (2, 3))
    return {"width": width, "height": height, "words": words}


IMPORTERS: dict[str, Callable[[Path], Imported]] = {
    "sroie": sroie,
    "cord": partial(cord, field_of=lambda category: category.replace(".", "_")),
    "cord3": partial(cord, field_of=_three_classes),
    "funsd": funsd,
}


def convert(name: str, source: Path, out: Path, split: str) -> int:
    documents = list(IMPORTERS[name](source))
    if not documents:
        raise SystemExit(f"{source} holds no {name} documents. See --help for its layout.")
    out.mkdir(parents=True, exist_ok=True)
    for part, rows in (
        ("words", [{"id": id, "pages": [page]} for id, page, _ in documents]),
        ("labels", [{"id": id} | label for id, _, label in documents]),
    ):
        (out / f"{split}.{part}.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return len(documents)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("name", choices=IMPORTERS)
    parser.add_argument("source", type=Path)
    parser.add_argument("out", type=Path, help="the data set's folder")
    parser.add_argument("--split", default="train")
    args = parser.parse_args()
    print(f"Imported {convert(args.name, args.source, args.out, args.split)} documents.")


if __name__ == "__main__":
    main()
