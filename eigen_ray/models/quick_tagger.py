"""The tagger in 8-bit integers, which needs no torch."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from eigen_ray.document import Floats
from eigen_ray.errors import EigenRayError
from eigen_ray.graphs import open_graph
from eigen_ray.layout import Layout
from eigen_ray.models.pieces import PageTags, Vocabulary
from eigen_ray.models.windows import Encoded


class QuickTagger:
    """Each window runs alone, so its quantisation scales owe nothing to other documents."""

    def __init__(self, graph: Path) -> None:
        try:
            self._session = open_graph(graph)
            tokenizer = Tokenizer.from_file(str(graph.with_name("tokenizer.json")))
        except Exception as error:  # Neither library has a narrower class for a damaged file.
            raise EigenRayError(f"Cannot load {graph}: {error}") from error
        facts = json.loads(self._session.get_modelmeta().custom_metadata_map["eigen_ray"])
        self._tags, self._vocabulary = facts.pop("tags"), Vocabulary(tokenizer, **facts)

    def predict(self, layouts: Sequence[Layout]) -> list[PageTags]:
        return self._vocabulary.tag(layouts, self._score, self._tags)

    def _score(self, windows: Sequence[Encoded]) -> Floats:
        return np.vstack(
            [
                self._session.run(None, {"ids": ids[None], "boxes": boxes[None]})[0][0, firsts]
                for ids, boxes, firsts in map(self._vocabulary.sequence, windows)
            ]
        )
