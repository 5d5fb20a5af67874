"""The stock pipeline: RapidOCR, pdfplumber and a plain transformers LayoutLM in fp32."""

import random
from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import groupby
from pathlib import Path

import numpy as np
import pdfplumber
import torch
import transformers
from rapidocr import EngineType, RapidOCR
from transformers import AutoTokenizer, LayoutLMForTokenClassification

from eigen_ray.document import Document, Page
from eigen_ray.labels.alignment import align
from eigen_ray.labels.label import Label
from eigen_ray.layout import Layout
from eigen_ray.record import Record, Value
from eigen_ray.schema import Schema
from eigen_ray.values import FREE_KINDS, TypedDocument, conventions_of, parse, settle

BACKBONE = "microsoft/layoutlm-base-uncased"
_PIECES = 510

transformers.logging.set_verbosity_error()


class StockOcr:
    """RapidOCR's defaults or, given a `longest` side, its fastest runtime and no classifier."""

    def __init__(self, longest: int | None = None) -> None:
        models = Path(str(files("rapidocr"))) / "models"
        settings = {"Global.log_level": "error"}
        if longest:
            settings |= {
                "Global.use_cls": False,
                "Global.max_side_len": longest,
                "Det.limit_side_len": 32,
                "Det.engine_type": EngineType.OPENVINO,
                "Det.model_path": str(models / "PP-OCRv6_det_small.onnx"),
                "Rec.engine_type": EngineType.OPENVINO,
                "Rec.model_path": str(models / "PP-OCRv6_rec_small.onnx"),
                "Rec.rec_batch_num": 1,
            }
        self._engine = RapidOCR(params=settings)

    def __call__(self, path: Path) -> Document:
        found, texts, boxes = self._engine(path), [], []
        for corners, line in zip(
            () if found.boxes is None else found.boxes, found.txts or (), strict=True
        ):
            (left, top), (right, bottom), at = corners.min(axis=0), corners.max(axis=0), 0
            pitch = (right - left) / len(line)
            for word in line.split():
                at = line.index(word, at) + len(word)
                texts.append(word)
                boxes.append([left + pitch * (at - len(word)), top, left + pitch * at, bottom])
        height, width = found.img.shape[:2]
        return Document(
            path.stem, "", (Page.from_units(width, height, texts, boxes, origin="ocr"),)
        )


def plumb(path: Path) -> Document:
    def read(page: pdfplumber.page.Page) -> Page:
        words = page.extract_words()
        boxes = [[word[side] for side in ("x0", "top", "x1", "bottom")] for word in words]
        texts = [word["text"] for word in words]
        return Page.from_units(page.width, page.height, texts, boxes, origin="text layer")

    with pdfplumber.open(path) as pdf:
        return Document(path.stem, "", tuple(map(read, pdf.pages)))


class StockTagger:
    """All twelve layers, one unpadded window at a time."""

    def __init__(self, schema: Schema) -> None:
        torch.manual_seed(0)
        self._schema, self._tokenizer = schema, AutoTokenizer.from_pretrained(BACKBONE)
        self._model = LayoutLMForTokenClassification.from_pretrained(
            BACKBONE, num_labels=schema.class_count
        ).eval()

    def train(self, documents: Sequence[Document], labels: dict[str, Label], count: int) -> None:
        """Updates on one window at a time, `count` in all."""
        examples = []
        for document in documents:
            typed = TypedDocument(document, self._schema.locale)
            classes = [np.zeros(len(layout), int) for layout in typed.layouts]
            for target in align(labels[document.id], typed, self._schema).targets:
                for place in target.places:
                    classes[place.page][list(place.words)] = target.field_class
            for layout, own in zip(typed.layouts, classes, strict=True):
                for inputs, words in self._windows(layout):
                    if own[words].any():
                        examples.append(
                            inputs | {"labels": torch.tensor([[-100, *own[words], -100]])}
                        )
        optimizer = torch.optim.AdamW(self._model.train().parameters(), lr=5e-5)
        for example in random.Random(0).choices(examples, k=count):
            self._model(**example).loss.backward()
            optimizer.step()
            optimizer.zero_grad()
        self._model.eval()

    @torch.inference_mode()
    def __call__(self, document: Document) -> Record:
        """Each field is its surest run of words."""
        runs: dict[str, list[tuple[float, str]]] = {name: [] for name in self._schema.fields}
        for layout in map(Layout, document.pages):
            chances = np.zeros((len(layout), self._schema.class_count))
            for inputs, words in self._windows(layout):
                chances[words[::-1]] = (
                    self._model(**inputs).logits[0, 1:-1].softmax(1).numpy()[::-1]
                )
            for column, run in groupby(range(len(layout)), chances.argmax(axis=1).__getitem__):
                if column:
                    words, name = list(run), list(self._schema.classes)[column - 1]
                    text = " ".join(layout.texts[word] for word in words)
                    runs[name].append((chances[words, column].sum(), text))
        values = {name: self._parsed(name, max(own)[1]) for name, own in runs.items() if own}
        return Record.of(document, self._schema, values)

    def _parsed(self, name: str, text: str) -> list[Value]:
        kind, locale = self._schema.fields[name].type, self._schema.locale
        readings = settle(parse(kind, text, locale), conventions_of(locale))
        values = [text] if kind in FREE_KINDS else [reading.value for reading in readings[:1]]
        return [Value(value, text, 1, [0, 0, 0, 0], [], 1) for value in values]

    def _windows(self, layout: Layout) -> Iterator[tuple[dict, np.ndarray]]:
        """The model's inputs, and the word that each piece comes from."""
        if not len(layout):
            return
        pieces = self._tokenizer(
            layout.texts, is_split_into_words=True, add_special_tokens=False, verbose=False
        )
        grid = (1000 * layout.boxes.clip(0, 1)).astype(int)
        for start in range(0, len(pieces.input_ids), _PIECES):
            words = np.array(pieces.word_ids()[start : start + _PIECES])
            ids = pieces.input_ids[start : start + _PIECES]
            ids = [self._tokenizer.cls_token_id, *ids, self._tokenizer.sep_token_id]
            boxes = np.vstack([[0] * 4, grid[words], [1000] * 4])
            yield {"input_ids": torch.tensor([ids]), "bbox": torch.tensor(boxes[None])}, words
