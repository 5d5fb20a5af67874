"""Made-up documents for each starter, with their labels."""

import json
from collections.abc import Iterable
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from eigen_ray.errors import EigenRayError
from eigen_ray.reading.wordfile import format_words
from eigen_ray.starters import expect_starter

if TYPE_CHECKING:
    from eigen_ray.starters.samples.drawing import Sample

Split = Literal["train", "test"]
Form = Literal["scans", "pdfs", "words"]


def sample(starter: str, number: int, split: Split = "train") -> "Sample":
    """The same arguments give the same document. No test layout is ever a train layout."""
    expect_starter(starter)
    from eigen_ray.starters.samples.drawing import Draw  # Loads ReportLab, which is slow.

    generator = import_module(f"{__name__}.{starter.replace('-', '_')}")
    return generator.sample(
        Draw(f"{starter}-{split}-{number:04}", generator.LAYOUTS, split == "test")
    )


def write_samples(
    starter: str, folder: Path, numbers: Iterable[int], split: Split, form: Form
) -> tuple[Path, Path]:
    """Write SPLIT.files/ or SPLIT.words.jsonl, and SPLIT.labels.jsonl, and give those two."""
    expect_starter(starter)
    documents = folder / (f"{split}.words.jsonl" if form == "words" else f"{split}.files")
    labels = folder / f"{split}.labels.jsonl"
    for path in (documents, labels):
        if path.exists():
            raise EigenRayError(f"{path} exists already. Choose another folder.")
    (folder if form == "words" else documents).mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        label_file = stack.enter_context(labels.open("w", encoding="utf-8"))
        if form == "words":
            word_file = stack.enter_context(documents.open("w", encoding="utf-8"))
        for made in (sample(starter, number, split) for number in numbers):
            if form == "words":
                print(format_words(made.words()), file=word_file)
            else:
                suffix, data = made.scan() if form == "scans" else (".pdf", made.sheet.pdf())
                (documents / f"{made.id}{suffix}").write_bytes(data)
            print(
                json.dumps(made.label(spans=form == "words"), ensure_ascii=False), file=label_file
            )
    return documents, labels
