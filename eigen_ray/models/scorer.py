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
_HEADS = 4
_SHARPNESS = 10.0  # The logit of a perfect resemblance.
_AT_ONCE = 2048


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
        self.traits = nn.Linear(TRAITS, WIDTH)
        self.attention = nn.TransformerEncoderLayer(
            WIDTH, _HEADS, 2 * WIDTH, dropout=0.0, batch_first=True
        )
        self.projection = nn.Linear(2 * WIDTH, WIDTH)
        self.field_embeddings = nn.Parameter(0.1 * torch.randn(len(fields), WIDTH))
        for embedding in (self.words, self.shapes, self.ends):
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
        """Logits (candidates, fields)."""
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

        neighbours = self.words(words) + self.shapes(shapes) + self.offsets(offsets) + self.slots
        own = self.ends(ends) + self.traits(traits)
        absent = shapes == NOBODY
        absent[:, 0] = False  # A lone word still needs something to attend to.
        attended = self.attention(neighbours, src_key_padding_mask=absent)
        pooled = attended.masked_fill(absent[..., None], -torch.inf).amax(dim=1)
        candidates = self.projection(torch.cat([pooled, own.relu()], dim=1))
        return _SHARPNESS * normalize(candidates) @ normalize(self.field_embeddings).T

    @torch.inference_mode()
    def predict(self, document: TypedDocument, schema: Schema) -> dict[str, Floats]:
        """For each class, the probability of each candidate of its type."""
        classes = schema.classes
        surroundings = Surroundings(document, schema.kinds)
        chances = {}
        for kind in schema.kinds:
            starts = range(0, len(surroundings.keys(kind)), _AT_ONCE)
            parts = [
                self(surroundings.views(kind, slice(at, at + _AT_ONCE))).cpu() for at in starts
            ]
            chances[kind] = torch.cat([torch.zeros(0, len(classes)), *parts]).sigmoid().numpy()
        return {name: chances[classes[name].type][:, row] for row, name in enumerate(classes)}


def field_keys(schema: Schema) -> list[int]:
    """Fields of the same name and type are one field to the scorer, in whichever schema."""
    return [zlib.crc32(f"{name}: {spec.type}".encode()) for name, spec in schema.classes.items()]
