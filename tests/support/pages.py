"""Pages made from plain text, where each character is a box of 10 by 20."""

import re
from textwrap import dedent

from eigen_ray import rules
from eigen_ray.document import Document, Page
from eigen_ray.values import TypedDocument


def typeset(text):
    lines = dedent(text).strip("\n").split("\n")
    words = [(w, row) for row, line in enumerate(lines) for w in re.finditer(r"\S+", line)]
    boxes = [(10 * w.start(), 25 * row, 10 * w.end(), 25 * row + 20) for w, row in words]
    size = 10 * max(map(len, lines)) + 10, 25 * len(lines)
    return Page.from_units(*size, [w[0] for w, _ in words], boxes, origin="word file")


def document(*pages, id="doc"):
    return Document(id, f"{id}.txt", tuple(map(typeset, pages)))


def typed(*pages, locale=None, learnt=None):
    return TypedDocument(document(*pages), locale, learnt)


def rule_page(text):
    return rules.Page(typed(text), 0)
