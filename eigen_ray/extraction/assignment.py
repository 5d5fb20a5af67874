"""Choosing each field's values from its options, whichever model scored them."""

from collections.abc import Mapping
from functools import partial

from eigen_ray.extraction.choices import Rivals, failures, to_value, value_of
from eigen_ray.extraction.consistency import Choice, reconcile
from eigen_ray.extraction.options import Option, Options
from eigen_ray.extraction.tables import Table
from eigen_ray.record import Record
from eigen_ray.rules.checks import as_python
from eigen_ray.rules.ruleset import RuleSet
from eigen_ray.values import TypedDocument

DEFAULT_THRESHOLD = 0.3


def assign(
    document: TypedDocument, options: Options, rules: RuleSet, thresholds: Mapping[str, float]
) -> Record:
    """Thresholds decide what is present, and checks what it is. Every value is from the page."""
    schema, judge = rules.schema, partial(rules.passes, document=document.document.id)
    classes = schema.classes
    likely = {
        name: [o for o in held if o.confidence >= thresholds.get(name, DEFAULT_THRESHOLD)]
        for name, held in options.items()
    }
    many = _side_by_side({name: likely[name] for name in classes if classes[name].many})
    tables = {name: Table(document, name, options, many, rules, judge) for name in schema.tables}
    single = {
        name: Rivals(document, options[name] if likely[name] else [], spec.type)
        for name, spec in schema.fields.items()
        if not spec.many
    }
    lists = {name: many[name] for name in schema.fields if name in many}

    choices = {name: held.choices for name, held in single.items()}
    choices |= {name: table.choices for name, table in tables.items()}
    for name, held in lists.items():
        choices[name] = [
            Choice([as_python(classes[name].type, value_of(document, o)) for o in held])
        ]
    picked, failed = reconcile(choices, [check for check in rules.checks if not check.table], judge)

    found = {
        name: [to_value(document, option, failures(failed, name)) for option in held]
        for name, held in lists.items()
    }
    for name, rivals in single.items():
        value = rivals.chosen(picked.get(name, 0), failures(failed, name))
        found[name] = [value] if value else []
    rows = {n: table.chosen(picked.get(n, 0), failures(failed, n)) for n, table in tables.items()}
    return Record.of(document.document, schema, found, document.document.error, rows)


def _side_by_side(options: Options) -> Options:
    """Options for fields of many values, such that no word is in two; the likelier wins."""
    ranked = [(name, option) for name, held in options.items() for option in held]
    owners: dict[tuple[int, int], tuple[str, Option]] = {}
    chosen: Options = {name: [] for name in options}
    for name, option in sorted(ranked, key=lambda pair: -pair[1].confidence):
        place = option.mention.place
        words = [(place.page, word) for word in place.words]
        if all(owners[w][0] == name and _apart(owners[w][1], option) for w in words if w in owners):
            owners |= dict.fromkeys(words, (name, option))
            chosen[name].append(option)
    return {name: sorted(held, key=lambda o: o.mention.place) for name, held in chosen.items()}


def _apart(first: Option, second: Option) -> bool:
    """Whether two values share a word without sharing a character, as a range's dates do."""
    first, second = sorted((first, second), key=lambda option: option.mention.place)
    here, there = first.mention.place, second.mention.place
    return here.words[0] == there.words[0] and here.start + len(first.mention.text) <= there.start
