"""One made-up document: the chance behind it, and its forms as words, a scan and a label."""

import io
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from random import Random
from typing import Any

import numpy as np
import pypdfium2
from PIL import Image, ImageFilter

from eigen_ray.document import Document, Page
from eigen_ray.starters.samples.sheet import FONTS, Sheet

_MISREAD = 0.01
_LOOKALIKES = str.maketrans("eloirOSB", "c10ln058")
_GIVEN = ["Ada", "Bram", "Chloe", "Dev", "Elif", "Femi", "Greta", "Hugo", "Ines", "Jon", "Mei"]
_FAMILY = ["Archer", "Bakker", "Costa", "Dubois", "Eze", "Fischer", "Gill", "Holm", "Ito", "Khan"]
_NAMES = ["Amber", "Birch", "Copper", "Delta", "Ember", "Falcon", "Granite", "Harbour", "Maple"]
_PLACES = ["Gate", "Hill", "Bridge", "Park", "Field", "Corner", "Valley", "Point"]
_STREETS = ["Street", "Road", "Avenue", "Lane", "Drive", "Parade", "Crescent"]
_TOWNS = ["Northwick", "Eastmere", "Southby", "Westford", "Ashcombe", "Oakmouth", "Riverton"]


class Draw(Random):
    """Chance, seeded by a document's id.

    `layout` has one of the choices for each part of the page. A quarter of all such combinations
    are kept for tests.
    """

    def __init__(self, id: str, choices: Mapping[str, Sequence[Any]], test: bool) -> None:
        super().__init__(id)
        self.id = id
        while True:
            self.layout = {part: self.choice(options) for part, options in choices.items()}
            if (zlib.crc32(repr(self.layout).encode()) % 4 == 0) == test:
                break

    def sheet(self, width: float = 595, height: float = 842) -> Sheet:
        font = self.choice(list(FONTS))
        size = self.uniform(8, 10.5) * (0.85 if font == "Courier" else 1)
        return Sheet(font, size, self.uniform(1.3, 1.7), width, height)

    def one_of(self, wordings: str) -> str:
        return self.choice(wordings.split("|"))

    def sometimes(self, item: Any, chance: float = 0.5) -> list[Any]:
        return [item] * (self.random() < chance)

    def person(self) -> str:
        return f"{self.choice(_GIVEN)} {self.choice(_FAMILY)}"

    def business(self, trades: str) -> str:
        return f"{self.choice(_NAMES)} {self.choice(_PLACES)} {self.one_of(trades)}"

    def address(self) -> list[str]:
        street = f"{self.randint(1, 240)} {self.choice(_NAMES)} {self.choice(_STREETS)}"
        town, code = self.choice(_TOWNS), self.randint(10000, 99999)
        towns = [f"{code} {town}", f"{town}, TX {code}", f"{town} BS{self.randint(1, 9)} 4AD"]
        district = self.sometimes(f"{self.choice(_PLACES)} Trading Estate", 0.25)
        return [street + self.one_of("|,"), *district, self.choice(towns)]

    def day(self) -> date:
        return date(2022, 1, 1) + timedelta(self.randrange(1400))

    def money(self, least: float, most: float) -> Decimal:
        return Decimal(self.randint(round(100 * least), round(100 * most))).scaleb(-2)


@dataclass(frozen=True)
class Sample:
    """`fields` and `tables` are as in a label. The sheet's spans add fields of many values."""

    id: str
    sheet: Sheet
    fields: Mapping[str, object] = field(default_factory=dict)
    tables: Mapping[str, Sequence[Mapping[str, object]]] = field(default_factory=dict)

    def label(self, *, spans: bool = False) -> dict[str, Any]:
        """Spans count the words of `words`, so they suit no other form."""

        def written(values: Mapping[str, object]) -> dict[str, Any]:
            return {name: None if held is None else str(held) for name, held in values.items()}

        fields, marked = written(self.fields), self.sheet.spans
        fields |= {name: [text for own, text in marked if own == name] for name, _ in marked}
        label: dict[str, Any] = {"id": self.id, "fields": fields}
        if self.tables:
            label["tables"] = {name: list(map(written, rows)) for name, rows in self.tables.items()}
        if spans and marked:
            label["spans"] = [{"field": name, "words": []} for name, _ in marked]
            for page in range(self.sheet.page + 1):
                for index, word in enumerate(w for w in self.sheet.words if w.page == page):
                    if word.span is not None:
                        label["spans"][word.span]["page"] = page + 1
                        label["spans"][word.span]["words"].append(index)
        return label

    def words(self) -> Document:
        """As OCR might give it: boxes a little off, and now and then a letter misread."""
        rng, sheet, pages = self._rng(), self.sheet, []
        for page in range(sheet.page + 1):
            words = [word for word in sheet.words if word.page == page]
            texts = [
                w.text[:at] + w.text[at].translate(_LOOKALIKES) + w.text[at + 1 :]
                if rng.random() < _MISREAD
                else w.text
                for w in words
                for at in [rng.integers(len(w.text))]
            ]
            boxes = np.reshape([word.box for word in words], (-1, 4))
            boxes = (boxes + rng.normal(0, 0.04 * sheet.size, boxes.shape)).round(1)
            pages.append(
                Page.from_units(sheet.width, sheet.height, texts, boxes, origin="word file")
            )
        return Document(self.id, self.id, tuple(pages))

    def scan(self) -> tuple[str, bytes]:
        """A file's suffix and bytes: pages that are grey, blurred, grainy and a little tilted."""
        rng, images = self._rng(), []
        with pypdfium2.PdfDocument(self.sheet.pdf()) as pdf:
            for page in pdf:
                image = page.render(rng.uniform(19, 24) / self.sheet.size).to_pil().convert("L")
                image = image.rotate(
                    rng.uniform(-1.5, 1.5), Image.Resampling.BICUBIC, fillcolor=255
                )
                pixels = np.asarray(image.filter(ImageFilter.GaussianBlur(rng.uniform(0.2, 0.7))))
                ink, paper = rng.uniform(10, 70), rng.uniform(228, 255)
                grain = rng.normal(0, rng.uniform(1, 7), pixels.shape)
                pixels = (ink + pixels / 255 * (paper - ink) + grain).clip(0, 255)
                images.append(Image.fromarray(pixels.astype(np.uint8)))
        file = io.BytesIO()
        if len(images) == 1:
            images[0].save(file, "JPEG", quality=85)
            return ".jpg", file.getvalue()
        images[0].save(file, "TIFF", save_all=True, append_images=images[1:], compression="jpeg")
        return ".tif", file.getvalue()

    def _rng(self) -> np.random.Generator:
        return np.random.default_rng(zlib.crc32(self.id.encode()))
