"""Rules for forms of questions and answers. Add what you know about yours."""

import numpy as np

from eigen_ray.rules import NO_FIELD, Page, Words, check, votes_for

QUESTIONS = [
    *("name", "full name", "date", "date of birth", "address", "street", "city", "town", "phone"),
    *("telephone", "fax", "email", "from", "subject", "title", "signature", "reference", "amount"),
]


def questions(page: Page) -> Words:
    return ends_in_colon(page) | common_question(page)


@votes_for("question", precision=0.92)
def ends_in_colon(page: Page) -> Words:
    marks = page.matching(r"\D*[:?]")
    return marks | (marks.cells() - page.value_after(marks))


@votes_for("question", precision=0.8)
def common_question(page: Page) -> Words:
    return page.one_of(QUESTIONS) - larger_print(page)


@votes_for("answer", precision=0.85)
def after_question(page: Page) -> Words:
    return page.value_after(questions(page)) - questions(page) - beside_an_empty_box(page)


@votes_for("answer", precision=0.75)
def under_question(page: Page) -> Words:
    unanswered = questions(page) - after_question(page).lines()
    return page.value_under(unanswered) - questions(page).cells() - larger_print(page)


@votes_for("answer", precision=0.9)
def ticked(page: Page) -> Words:
    return page.matching("[xX☑☒✓✔]")


@votes_for("question", precision=0.9)
def beside_an_empty_box(page: Page) -> Words:
    return page.matching("[☐□]").cells() - ticked(page)


@votes_for("header", precision=0.75)
def larger_print(page: Page) -> Words:
    """Lines of words that are all taller than is usual on the page."""
    heights = page.boxes[:, 3] - page.boxes[:, 1]
    ordinary = page.where(heights < 1.08 * np.median(heights)) | page.search(r"\d|:")
    return page.words - ordinary.lines()


@votes_for(NO_FIELD, precision=0.9)
def page_number(page: Page) -> Words:
    return page.search(r"(?i)page \d+ of \d+").lines()


@check
def answers_have_questions(question: list[str], answer: list[str]) -> bool:
    return bool(question) or not answer
