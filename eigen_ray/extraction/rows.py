"""Gathering the cells that a model found into rows."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from eigen_ray.extraction.options import LIKELY, Option, Options
from eigen_ray.schema import Field
from eigen_ray.values import Place, TypedDocument

_WRAPPING = ("text", "address")
_REACH = 2  # Lines between a piece of text and the rest of its row.


@dataclass
class Row:
    """`first` and `last` are lines of the page."""

    page: int
    first: int
    last: int
    cells: dict[str, Option] = field(default_factory=dict)

    def gap_to(self, lines: range) -> int:
        return max(self.first - lines[-1], lines[0] - self.last, 0)

    def take(self, column: str, option: Option, lines: range) -> None:
        self.cells[column] = option
        self.first, self.last = min(self.first, lines[0]), max(self.last, lines[-1])

    @property
    def confidence(self) -> float:
        return min(cell.confidence for cell in self.cells.values())


def gather_rows(document: TypedDocument, cells: Options, columns: Mapping[str, Field]) -> list[Row]:
    """Rows in reading order. Cells that cannot wrap, such as numbers, mark where they are."""
    marks = [name for name in columns if columns[name].type not in _WRAPPING] or [*columns][:1]
    by_page: dict[int, list[tuple[str, Option]]] = defaultdict(list)
    for column in columns:
        for option in cells[column]:
            by_page[option.mention.place.page].append((column, option))
    gathered = []
    for page, found in sorted(by_page.items()):
        rows = _mark_rows(document, page, [cell for cell in found if cell[0] in marks])
        for name in columns if rows else ():
            pieces = [option for column, option in found if column == name and name not in marks]
            sure = [piece for piece in pieces if piece.confidence >= LIKELY]
            _attach(document, rows, name, columns[name], sure)
            _fill(document, rows, name, [piece for piece in pieces if piece.confidence < LIKELY])
        gathered += rows
    return gathered


def _mark_rows(document: TypedDocument, page: int, cells: list[tuple[str, Option]]) -> list[Row]:
    on_line: dict[int, Row] = {}
    for column, option in sorted(cells, key=lambda cell: cell[1].confidence):
        lines = document.lines_of(option.mention.place)
        on_line.setdefault(lines[0], Row(page, lines[0], lines[0])).take(column, option, lines)
    rows: list[Row] = []
    for _, row in sorted(on_line.items()):
        # A quantity and its price may stand on the line above the amount, or below it.
        if rows and row.first - rows[-1].last <= 1 and not row.cells.keys() & rows[-1].cells:
            rows[-1].cells |= row.cells
            rows[-1].last = row.last
        else:
            rows.append(row)
    return rows


def _fill(document: TypedDocument, rows: list[Row], column: str, doubtful: list[Option]) -> None:
    """Doubtful text, such as a shop's name above its first item, lengthens no row's own."""
    for reach in range(_REACH):
        for piece in sorted(doubtful, key=lambda piece: -piece.confidence):
            lines = document.lines_of(piece.mention.place)
            near = (row for row in rows if column not in row.cells and row.gap_to(lines) <= reach)
            if row := next(near, None):
                row.take(column, piece, lines)
                doubtful.remove(piece)


def _within_rows(
    document: TypedDocument, rows: list[Row], piece: Option, spec: Field, pieces: list[Option]
) -> list[Option]:
    """Text that runs past several rows, or up to one with none, is taken apart line by line."""
    place = piece.mention.place
    lines, line = document.lines_of(place), document.layouts[place.page].line
    if len(lines) == 1:
        return [piece]
    wanting = any(
        row.gap_to(lines) == 1
        and all(row.gap_to(document.lines_of(p.mention.place)) for p in pieces)
        for row in rows
    )
    if not wanting and sum(not row.gap_to(lines) for row in rows) < 2:
        return [piece]
    parts = (Place(place.page, tuple(words)) for _, words in groupby(place.words, line.__getitem__))
    return [Option(document.free_text(part, spec.type), piece.confidence) for part in parts]


def _attach(
    document: TypedDocument, rows: list[Row], column: str, spec: Field, pieces: list[Option]
) -> None:
    """Give each row its text, which may wrap above its numbers, below them or around them."""
    if not pieces:
        return
    pieces = [
        part for piece in pieces for part in _within_rows(document, rows, piece, spec, pieces)
    ]
    pieces.sort(key=lambda piece: piece.mention.place)
    lines = [document.lines_of(piece.mention.place) for piece in pieces]
    leads = rows[0].first - lines[0][0] > 0
    trails = lines[-1][-1] - rows[-1].last > 0
    boxes = [document.box_of(piece.mention.place) for piece in pieces]
    owners = [next((n for n, r in enumerate(rows) if not r.gap_to(own)), None) for own in lines]

    def gap_above(piece: int) -> float:
        return boxes[piece][1] - boxes[piece - 1][3] if 0 < piece < len(pieces) else 1

    between: dict[int, list[int]] = defaultdict(list)
    for piece in (number for number, owner in enumerate(owners) if owner is None):
        between[sum(row.last < lines[piece][0] for row in rows)].append(piece)
    for below, loose in between.items():
        # Where the text between two rows parts: those before the cut belong to the upper row.
        if below in (0, len(rows)):
            cut = len(loose) if below else 0
        elif leads != trails:
            cut = 0 if leads else len(loose)
        else:
            gaps = [gap_above(piece) for piece in (*loose, loose[-1] + 1)]
            cut = max(range(len(gaps)), key=lambda at: gaps[at] * (1 + 0.2 * (at == len(loose))))
        if below < len(rows) and below not in owners:
            cut = min(cut, len(loose) - 1)  # A row with no text of its own needs it more.
        for number, chain in ((below - 1, loose[:cut]), (below, loose[cut:][::-1])):
            if chain and rows[number].gap_to(lines[chain[0]]) <= _REACH:
                owners[chain[0]] = number
                for near, far in pairwise(chain):
                    apart = max(lines[far][0] - lines[near][-1], lines[near][0] - lines[far][-1])
                    owners[far] = owners[near] if apart <= _REACH else None

    for number, row in enumerate(rows):
        if own := [piece for piece, owner in zip(pieces, owners, strict=True) if owner == number]:
            words = tuple(sorted(word for piece in own for word in piece.mention.place.words))
            whole = own[0]
            if len(own) > 1:
                mention = document.free_text(Place(row.page, words), spec.type)
                whole = Option(mention, min(piece.confidence for piece in own))
            row.take(column, whole, document.lines_of(whole.mention.place))
