"""Setting text on pages. Positions are in points from the top left."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from reportlab.lib.utils import simpleSplit
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

Align = Literal["left", "centre", "right"]
PairStyle = Literal["inline", "tabbed", "spread", "stacked", "banner"]
FONTS = {"Helvetica": "Helvetica-Bold", "Times-Roman": "Times-Bold", "Courier": "Courier-Bold"}
MARGIN = 36


@dataclass(frozen=True)
class Word:
    """`span` numbers the marked piece of text that the word is in, if any."""

    page: int
    text: str
    box: tuple[float, float, float, float]
    font: str
    span: int | None


@dataclass(frozen=True)
class Column:
    heading: str
    share: float
    align: Align = "right"


class Sheet:
    """`y` is the top of the next free line. `spans` has the field and text of each marked piece."""

    def __init__(
        self, font: str, size: float, leading: float, width: float = 595, height: float = 842
    ) -> None:
        self.font, self.size, self.step = font, size, size * leading
        self.width, self.height = width, height
        self.left, self.right, self.y, self.page = MARGIN, width - MARGIN, float(MARGIN), 0
        self.words: list[Word] = []
        self.spans: list[tuple[str, str]] = []
        self._rules: list[tuple[int, float]] = []

    def measure(self, text: str) -> float:
        return stringWidth(text, FONTS[self.font], self.size)

    def put(
        self,
        text: str,
        x: float,
        align: Align = "left",
        *,
        scale: float = 1,
        bold: bool = False,
        field: str | None = None,
        wrap: float | None = None,
    ) -> float:
        """Set text at `y`, wrapped to a width if one is given. Gives the height that it takes."""
        font, size = FONTS[self.font] if bold else self.font, self.size * scale
        span = len(self.spans) if field and text else None
        self.spans += [(field, text)] if field and text else []
        lines = simpleSplit(text, font, size, wrap) if wrap else [text]
        for number, line in enumerate(lines):
            width, top = stringWidth(line, font, size), self.y + number * 1.15 * size
            left = x - {"left": 0, "centre": width / 2, "right": width}[align]
            for word in line.split():
                right = left + stringWidth(word, font, size)
                self.words.append(Word(self.page, word, (left, top, right, top + size), font, span))
                left = right + stringWidth(" ", font, size)
        return (max(len(lines), 1) - 1) * 1.15 * size + self.step * scale

    def line(
        self,
        text: str,
        align: Align = "left",
        *,
        scale: float = 1,
        bold: bool = False,
        field: str | None = None,
    ) -> None:
        """Set a line or paragraph across the page, and move down."""
        self.make_room(3 * self.step)
        x = {"left": self.left, "centre": (self.left + self.right) / 2, "right": self.right}[align]
        wrap = self.right - self.left
        self.y += self.put(text, x, align, scale=scale, bold=bold, field=field, wrap=wrap)

    def skip(self, lines: float = 1) -> None:
        self.y += lines * self.step

    def rule(self) -> None:
        self._rules.append((self.page, self.y))
        self.skip(0.4)

    def make_room(self, height: float) -> bool:
        """Turn the page unless that much is left on it, and say whether it was turned."""
        full = self.y + height > self.height - MARGIN
        if full:
            self.page, self.y = self.page + 1, MARGIN
        return full

    def pairs(
        self,
        pairs: Sequence[tuple[str, str]],
        style: PairStyle,
        side: Align = "left",
        fields: tuple[str | None, str | None] = (None, None),
    ) -> None:
        """Captions with their values. A banner takes the page's width; the rest keep to a side."""
        if style == "banner":
            return self._banner(pairs, fields)
        self.make_room(len(pairs) * self.step * (2.3 if style == "stacked" else 1))
        captions, values = (max(map(self.measure, texts)) for texts in zip(*pairs, strict=True))
        width = max(captions, values) if style == "stacked" else captions + values + 2 * self.size
        x = self.left if side == "left" else self.right - width
        for caption, value in pairs:
            self.put(caption, x, bold=style == "stacked", field=fields[0])
            self.skip(style == "stacked")
            after = stringWidth(f"{caption} ", self.font, self.size)
            offsets = {"inline": after, "tabbed": width - values, "spread": width, "stacked": 0}
            self.put(
                value, x + offsets[style], "right" if style == "spread" else "left", field=fields[1]
            )
            self.skip(1.3 if style == "stacked" else 1)
        return None

    def _banner(self, pairs: Sequence[tuple[str, str]], fields: Sequence[str | None]) -> None:
        widths = [max(map(self.measure, pair)) + 2 * self.size for pair in pairs]
        count = max(
            sum(sum(widths[: n + 1]) <= self.right - self.left for n in range(len(pairs))), 1
        )
        spare = (self.right - self.left - sum(widths[:count])) / count
        self.make_room(3 * self.step)
        for part in (0, 1):
            for number, pair in enumerate(pairs[:count]):
                x = self.left + sum(widths[:number]) + number * spare
                self.put(pair[part], x, bold=not part, field=fields[part])
            self.skip(1 + 0.4 * part)
        if pairs[count:]:
            self._banner(pairs[count:], fields)

    def table(self, columns: Sequence[Column], rows: Sequence[Sequence[str]], ruled: bool) -> None:
        """Text wraps within its column, and the headings repeat on each page."""
        unit = (self.right - self.left) / sum(column.share for column in columns)

        def row(cells: Sequence[str], heading: bool = False) -> None:
            start, heights = float(self.left), []
            for column, text in zip(columns, cells, strict=True):
                room = column.share * unit - 1.2 * self.size
                x = start + {"left": 0, "centre": room / 2, "right": room}[column.align]
                wrap = room if column.align == "left" and not heading else None
                heights.append(self.put(text, x, column.align, bold=heading, wrap=wrap))
                start += column.share * unit
            self.y += max(heights)
            if ruled or heading:
                self.rule()

        self.make_room(6 * self.step)
        for number, cells in enumerate(rows):
            if self.make_room(3 * self.step) or not number:
                row([column.heading for column in columns], heading=True)
            row(cells)

    def pdf(self) -> bytes:
        file = io.BytesIO()
        canvas = Canvas(file, (self.width, self.height), invariant=True)
        for page in range(self.page + 1):
            for word in (word for word in self.words if word.page == page):
                left, top, _, bottom = word.box
                canvas.setFont(word.font, bottom - top)
                canvas.drawString(left, self.height - 0.2 * top - 0.8 * bottom, f"{word.text} ")
            canvas.setLineWidth(0.3)
            for y in (y for on, y in self._rules if on == page):
                canvas.line(self.left, self.height - y, self.right, self.height - y)
            canvas.showPage()
        canvas.save()
        return file.getvalue()
