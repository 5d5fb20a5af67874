"""Assignment with scores given by hand."""

import numpy as np

from eigen_ray.extraction.assignment import assign
from eigen_ray.extraction.options import options_from_candidates
from eigen_ray.rules.ruleset import RuleSet


def assigned(document, schema, chances, checks="", thresholds=None):
    """`chances` has, for each class, the score of candidates by their text; others score 0."""
    scores = {
        name: np.array([chances.get(name, {}).get(m.text, 0) for m in document.candidates(f.type)])
        for name, f in schema.classes.items()
    }
    rules = RuleSet(f"from eigen_ray.rules import check\n{checks}", schema)
    options = options_from_candidates(document, scores, schema)
    return assign(document, options, rules, thresholds or {})
