"""Glean's scorer: how much a candidate's surroundings resemble those of each field."""

import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Self

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import normalize

from eigen_ray.document import Floats
from eigen_ray.models.surroundings import (
    FORM,
    NEIGHBOURS,
    NOBODY,
    OFFSETS,
    SHAPES,
    TRAITS,
    Surroundings,
    Views,
)
from eigen_ray.schema import Schema
from eigen_ray.values import TypedDocument

WIDTH = 48
_SHARPNESS = 10.0  # The logit of a perfect resemblance.
_GAIN = 4.0  # Lets the few caption weights learn as fast as the rest.
_AT_ONCE = 512


class Scorer(nn.Module):
    """`vocabulary` is a sorted tensor of tokens, and `fields` has a `field_keys` entry a row."""

    vocabulary: Tensor
    fields: Tensor

    def __init__(self, vocabulary: Tensor, fields: Tensor) -> None:
        super().__init__()
        self.register_buffer("vocabulary", vocabulary)
        self.register_buffer("fields", fields)
        self.words = nn.Embedding(len(vocabulary) + 1, WIDTH)  # The last is for rare words.
        self.shapes = nn.Embedding(SHAPES, WIDTH)
        self.slots = nn.Parameter(0.1 * torch.randn(NEIGHBOURS, WIDTH))
        self.offsets = nn.Sequential(nn.Linear(OFFSETS, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH))
        self.ends = nn.EmbeddingBag(2 * SHAPES, WIDTH, mode="sum")
        self.form, self.position = nn.Linear(FORM, WIDTH), nn.Linear(TRAITS - FORM, WIDTH)
        self.queries, self.keys, self.values = (nn.Linear(WIDTH, WIDTH) for _ in range(3))
        self.mixing = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 2 * WIDTH))
        self.captions = nn.Embedding(len(vocabulary) + 1, WIDTH)
        self.salience = nn.Sequential(nn.ReLU(), nn.Linear(WIDTH, 1))
        self.projection = nn.Linear(3 * WIDTH, WIDTH)
        self.field_embeddings = nn.Parameter(0.1 * torch.randn(len(fields), WIDTH))
        for embedding in (self.words, self.captions, self.shapes, self.ends):
            nn.init.normal_(embedding.weight, std=0.1)

    @classmethod
    def load(cls, path: Path) -> Self:
        state = load_file(path)
        scorer = cls(state["vocabulary"], state["fields"])
        scorer.load_state_dict(state)
        return scorer.eval()

    @classmethod
    def inheriting(cls, state: Mapping[str, Tensor], fields: Tensor) -> Self:
        """A scorer with another's vocabulary and encoder, and its embeddings of the same fields."""
        scorer = cls(state["vocabulary"], fields)
        embeddings = scorer.field_embeddings.detach().clone()
        mine, theirs = torch.nonzero(fields[:, None] == state["fields"], as_tuple=True)
        embeddings[mine] = state["field_embeddings"][theirs]
        scorer.load_state_dict({**state, "fields": fields, "field_embeddings": embeddings})
        return scorer

    def forward(self, views: Views) -> Tensor:
        """Logits (2, candidates, fields): from all that is seen, and from caption and form alone.

        The first is the sharper on a known layout, and the second survives a new one.
        """
        device = self.slots.device
        tokens, shapes, ends = (
            torch.from_numpy(array.astype(np.int64)).to(device)
            for array in (views.tokens, views.shapes, views.ends + np.array([0, SHAPES]))
        )
        offsets, traits = (
            torch.from_numpy(array.astype(np.float32)).to(device)
            for array in (views.offsets, views.traits)
        )
        rare = len(self.vocabulary)
        rank = torch.searchsorted(self.vocabulary, tokens).clamp(max=rare - 1)
        words = torch.where(self.vocabulary[rank] == tokens, rank, rare)

        setting = self.shapes(shapes) + self.offsets(offsets) + self.slots
        absent = shapes == NOBODY
        absent[:, 0] = False  # A lone word still needs something to attend to.
        shut = -1e4 * absent[:, None]

        # Which neighbour is the caption shows in its place and shape, whatever the language.
        salience = (_GAIN * self.salience(setting).mT + shut).softmax(2)
        caption = _GAIN * (salience @ self.captions(words))[:, 0]

        # One head, written out: torch's own layers take twice as long on such short sequences.
        neighbours = self.words(words) + setting
        affinity = self.queries(neighbours) @ self.keys(neighbours).mT / WIDTH**0.5
        attended = neighbours + (affinity + shut).softmax(2) @ self.values(neighbours)
        pooled = (self.mixing(attended) + shut.mT).max(dim=1).values

        form = self.ends(ends) + self.form(traits[:, :FORM])
        whole = torch.cat([pooled, form + self.position(traits[:, FORM:])], dim=1)
        bare = torch.cat([torch.zeros_like(pooled), form], dim=1)
        candidates = self.projection(torch.stack([whole, bare]).relu()) + caption
        return _SHARPNESS * normalize(candidates, dim=2) @ normalize(self.field_embeddings).T

    def chances(self, views: Views) -> Floats:
        """(candidates, fields) probabilities."""
        with torch.inference_mode():
            parts = (self(views[at : at + _AT_ONCE]) for at in range(0, len(views), _AT_ONCE))
            means = [logits.sigmoid().mean(dim=0).cpu() for logits in parts]
            return torch.cat([torch.zeros(0, len(self.fields)), *means]).numpy()

    def predict(self, document: TypedDocument, schema: Schema) -> dict[str, Floats]:
        """For each class, the probability of each candidate of its type."""
        seen = Surroundings(document, schema.kinds)
        chances = {kind: self.chances(seen.views(kind)) for kind in schema.kinds}
        classes = enumerate(schema.classes.items())
        return {name: chances[spec.type][:, row] for row, (name, spec) in classes}


def field_keys(schema: Schema) -> list[int]:
    """Fields of the same name and type are one field to the scorer, in whichever schema."""
    return [zlib.crc32(f"{name}: {spec.type}".encode()) for name, spec in schema.classes.items()]
