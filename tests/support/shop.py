"""A tiny document type with its word file and labels, on disk."""

import json
from random import Random

from eigen_ray.labels.label import Label
from eigen_ray.reading.wordfile import format_words
from eigen_ray.rules.document_type import DocumentType
from eigen_ray.training.corpus import Corpus, vote_on
from eigen_ray.training.stage import Stage
from tests.support.pages import document

SCHEMA = """
name: shop
fields:
  clerk: {type: text}
  date: {type: date}
  total: {type: amount}
"""

# No rule knows the clerk.
RULES = """
from eigen_ray.rules import NO_FIELD, votes_for

@votes_for("total", precision=0.95)
def beside_total(page):
    return page.right_of(page.phrase("total", "due")) & page.typed("amount")

@votes_for("date", precision=0.95)
def any_date(page):
    return page.typed("date")

@votes_for(NO_FIELD)
def cash(page):
    return page.phrase("cash").lines()
"""


def sale(number):
    """A document and its values."""
    rng = Random(number)
    clerk, day = rng.choice(["ann", "bob", "cy", "di"]), rng.randint(13, 28)
    total = f"{rng.randint(1, 9)}.{rng.randint(10, 99)}"
    lines = [
        f"clerk {clerk}",
        f"date  {day}/03/2024",
        f"tea      {rng.randint(11, 19)}.00",
        f"{rng.choice(['total', 'due']):8} {total}",
        "cash     20.00",
    ]
    rng.shuffle(lines)
    values = {"clerk": clerk, "date": f"2024-03-{day}", "total": total}
    return document("\n".join(lines), id=f"s{number:03}"), values


class Shop:
    def __init__(self, folder):
        self.folder = folder
        self.type = folder / "shop"
        self.type.mkdir()
        (self.type / "type.yaml").write_text(SCHEMA)
        self.add_rules(RULES)

    def add_rules(self, source):
        with (self.type / "rules.py").open("a") as file:
            file.write(source)

    @property
    def kind(self):
        return DocumentType.from_folder(self.type)

    def words(self, numbers, name="words.jsonl"):
        path = self.folder / name
        path.write_text("".join(format_words(sale(n)[0]) + "\n" for n in numbers))
        return path

    def labels(self, numbers, name="labels.jsonl"):
        path = self.folder / name
        rows = ({"id": doc.id, "fields": values} for doc, values in map(sale, numbers))
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    def source(self, numbers, name="source"):
        """A YAML file that names labelled documents of a type with another name and clerk field."""
        kind, labels = self.folder / name, self.labels(numbers, f"{name}.labels.jsonl")
        kind.mkdir()
        (kind / "type.yaml").write_text(SCHEMA.replace("shop", name).replace("clerk", name))
        labels.write_text(labels.read_text().replace('"clerk"', f'"{name}"'))
        words = self.words(numbers, f"{name}.words.jsonl")
        path = self.folder / f"{name}.yaml"
        path.write_text(f"type: {name}\ndocs: {words.name}\nlabels: {labels.name}\n")
        return path

    def stage(self, settings):
        return Stage([self.corpus()], settings)

    def corpus(self, labelled=6, pool=30):
        kind, sales = self.kind, [sale(number) for number in range(labelled + pool)]
        labels = {
            doc.id: Label(doc.id, {name: [value] for name, value in values.items()})
            for doc, values in sales[:labelled]
        }
        voted = [vote_on(doc, kind, labels.get(doc.id), ["scorer", "clues"]) for doc, _ in sales]
        return Corpus(kind, voted)
