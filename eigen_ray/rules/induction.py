"""Rules learnt from labelled documents, as the Python that a person might have written."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from textwrap import indent

import numpy as np

from eigen_ray.labels.alignment import Alignment
from eigen_ray.rules.page import Page
from eigen_ray.rules.proposals import Form, Proposal, captions, propose
from eigen_ray.rules.words import Words
from eigen_ray.schema import Schema
from eigen_ray.values import FREE_KINDS, Place, TypedDocument

MOST_DOCUMENTS = 60
_MOST_TRIED = 40  # Proposals for one class, the most often made first.
_LEAST_DOCUMENTS = 2
_LEAST_PRECISION = 0.7
_PROSE = ("text", "address")
_SUFFIXES = {
    "after": "after_caption",
    "under": "under_caption",
    "column": "under_heading",
    "shape": "by_shape",
    "position": "by_position",
}

Labelled = Sequence[tuple[TypedDocument, Alignment]]


@dataclass(frozen=True)
class _Outcome:
    """What a proposal does on one document: the values that it finds, and its words."""

    found: frozenset[int]
    right: int
    voted: int


def induce(
    labelled: Labelled, schema: Schema, names: Collection[str], taken: Collection[str]
) -> str:
    """Source code with rules for the named classes. `taken` are function names to avoid."""
    pages = [[Page(typed, n) for n in range(len(typed.layouts))] for typed, _ in labelled]
    functions, used = [], set(taken)
    for name in names:
        for form, code, precision in _Inducer(labelled, pages, schema, name).rules():
            function = re.sub(r"\W+|^(?=\d)", "_", f"{name}_{_SUFFIXES[form]}", flags=re.ASCII)
            while function in used:
                function += "_too"
            used.add(function)
            functions.append(
                f"@votes_for({name!r}, precision={precision:.2f})\n"
                f"def {function}(page: Page) -> Words:\n{indent(code, '    ')}\n"
            )
    heading = (
        f"# Learnt from {len(labelled)} labelled documents. Each precision was measured on\n"
        "# documents that the rule was not learnt from.\n"
        "from eigen_ray.rules import Page, Words, votes_for\n"
    )
    return "\n\n".join([heading, *functions]) if functions else ""


class _Inducer:
    """Proposals are judged by running the very code that they would become."""

    def __init__(
        self, labelled: Labelled, pages: list[list[Page]], schema: Schema, name: str
    ) -> None:
        self._spec, self._table = schema.classes[name], name.rpartition(".")[0]
        column = schema.class_of(name)
        self._cases = [
            (typed, own, [t.places for t in alignment.targets if t.field_class == column])
            for (typed, alignment), own in zip(labelled, pages, strict=True)
            if alignment.known[column]
        ]
        self._private = _named_in_labels(labelled, schema)
        self._ends = _table_ends(labelled, schema, self._table) if self._table else []

    def rules(self) -> Iterator[tuple[Form, str, float]]:
        made = [set(self._proposals(typed, values)) for typed, _, values in self._cases]
        counts = Counter(proposal for own in made for proposal in own)
        ranked = sorted(counts, key=lambda proposal: (-counts[proposal], proposal))[:_MOST_TRIED]
        outcomes = {p: self._try(p) for p in ranked if counts[p] >= _LEAST_DOCUMENTS}
        every = range(len(self._cases))
        for form in sorted({proposal.form for proposal in outcomes}):
            own = {p: held for p, held in outcomes.items() if p.form == form}
            if chosen := _choose(own, every):
                shares = []
                for case in every:
                    unseen = [own[p][case] for p in _choose(own, [n for n in every if n != case])]
                    if voted := sum(outcome.voted for outcome in unseen):
                        shares.append(sum(outcome.right for outcome in unseen) / voted)
                precision = (sum(shares) + _LEAST_PRECISION) / (len(shares) + 1)
                yield form, self._code(form, [p.clue for p in chosen]), min(precision, 0.97)

    def _proposals(self, typed: TypedDocument, values: list[list[Place]]) -> Iterator[Proposal]:
        for place in (place for places in values for place in places):
            layout = typed.layouts[place.page]
            for proposal in propose(layout, place, self._spec, in_table=bool(self._table)):
                is_caption = proposal.form not in ("shape", "position")
                if not is_caption or self._private.isdisjoint(proposal.clue.split()):
                    yield proposal

    def _code(self, form: Form, clues: list[str]) -> str:
        kind = self._spec.type
        if form == "position":
            return f"return {' | '.join(clues)}"
        if form == "shape":
            pattern = rf"(?<![\w/-])(?:{'|'.join(clues)})(?![\w/-])"
            return f"return page.search({_raw(pattern)})"
        if form != "column":
            return f"return page.value_{form}(page.one_of({clues!r}), {kind!r})"
        typed = "" if kind in FREE_KINDS else f" & page.typed({kind!r})"
        return (
            f'heading = (page.one_of({clues!r}) - page.search(r"\\d").lines()).first()\n'
            f"end = (page.one_of({self._ends!r}) & page.after(heading)).first().lines()\n"
            f"return page.column_under(heading) - end - page.after(end){typed}"
        )

    def _try(self, proposal: Proposal) -> list[_Outcome]:
        rule = _compiled(self._code(proposal.form, [proposal.clue]))
        outcomes = []
        for _, pages, values in self._cases:
            voted = {
                (n, w) for n, page in enumerate(pages) for w in np.flatnonzero(rule(page).mask)
            }
            words = [{(p.page, word) for p in places for word in p.words} for places in values]
            found = frozenset(number for number, own in enumerate(words) if own & voted)
            outcomes.append(_Outcome(found, len(voted & set().union(*words)), len(voted)))
        return outcomes


def _choose(outcomes: dict[Proposal, list[_Outcome]], cases: Collection[int]) -> list[Proposal]:
    """Precise proposals, the most productive first, while each still finds values anew."""

    def precision(proposal: Proposal) -> float:
        shares = [
            o.right / o.voted for o in (outcomes[proposal][case] for case in cases) if o.voted
        ]
        return sum(shares) / len(shares) if len(shares) >= _LEAST_DOCUMENTS else 0

    finds = {
        proposal: {(case, value) for case in cases for value in held[case].found}
        for proposal, held in outcomes.items()
        if precision(proposal) >= _LEAST_PRECISION
    }
    chosen, covered = [], set[tuple[int, int]]()
    while left := [proposal for proposal in finds if finds[proposal] - covered]:
        best = max(left, key=lambda p: (len(finds[p] - covered) * precision(p) ** 3, len(p.clue)))
        chosen.append(best)
        covered |= finds[best]
    return chosen


def _named_in_labels(labelled: Labelled, schema: Schema) -> set[str]:
    """The words of labelled text. A name may well stand before a value, but is no caption.

    A field of many values may be a form's own questions, so its common words are allowed.
    """
    specs = dict(enumerate(schema.classes.values(), 1))
    single: set[str] = set()
    many: Counter[str] = Counter()
    for typed, alignment in labelled:
        listed: set[str] = set()
        for target in (t for t in alignment.targets if specs[t.field_class].type in _PROSE):
            text = typed.free_text(target.places[0], "text").text.casefold()
            words = re.findall(r"[^\W\d_]{3,}", text)
            (listed if specs[target.field_class].many else single).update(words)
        many.update(listed)
    return single | {word for word, count in many.items() if 2 * count < len(labelled)}


def _table_ends(labelled: Labelled, schema: Schema, table: str) -> list[str]:
    """The words that open the line after a table's last row, in two documents or more."""
    columns = {schema.class_of(f"{table}.{column}") for column in schema.tables[table]}
    ends: Counter[str] = Counter()
    for typed, alignment in labelled:
        if places := [t.places[0] for t in alignment.targets if t.field_class in columns]:
            page, line = max((place.page, typed.lines_of(place).stop) for place in places)
            layout = typed.layouts[page]
            opening = [layout.texts[word] for word in np.flatnonzero(layout.line == line)[:1]]
            ends.update(captions(opening)[-1:])
    return sorted(word for word, count in ends.items() if count >= _LEAST_DOCUMENTS)


def _raw(pattern: str) -> str:
    return f'r"{pattern}"' if pattern.isprintable() and '"' not in pattern else repr(pattern)


def _compiled(code: str) -> Callable[[Page], Words]:
    """Documents' words reach this code only as string literals."""
    scope: dict[str, Callable[[Page], Words]] = {}
    exec("def rule(page):\n" + indent(code, "    "), scope)
    return scope["rule"]
