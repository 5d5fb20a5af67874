"""Making a tagger's quick form, which is kept only if it agrees with the full one."""

import json
import logging
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from eigen_ray.extraction.model import QUICK_TAGGER, TAGGER
from eigen_ray.layout import Layout
from eigen_ray.models.quick_tagger import QuickTagger
from eigen_ray.models.tagger import Tagger
from eigen_ray.privacy import silence_telemetry

LEAST_AGREEMENT = 0.98
_MOST_PAGES = 16


def add_quick_form(model: Path, unseen: Sequence[Layout]) -> None:
    """`unseen` are pages that the tagger was not trained on."""
    tagger, graph = Tagger.load(model / TAGGER), model / QUICK_TAGGER
    if unseen and tagger.encoder.config.model_type == "layoutlm":
        _export(tagger, graph)
        if agreement(tagger, QuickTagger(graph), unseen[:_MOST_PAGES]) < LEAST_AGREEMENT:
            graph.unlink()


def agreement(full: Tagger, quick: QuickTagger, pages: Sequence[Layout]) -> float:
    """Among the words that either puts in a field, the share that both put in the same one."""
    theirs, ours = (
        np.concatenate([classes.argmax(axis=1) for classes, _ in tagger.predict(pages)])
        for tagger in (full, quick)
    )
    tagged = (theirs > 0) | (ours > 0)
    return float((theirs == ours)[tagged].sum() / max(tagged.sum(), 1))


class _OneWindow(nn.Module):
    def __init__(self, tagger: Tagger) -> None:
        super().__init__()
        self.tagger = tagger
        # One window needs no mask, but without one SDPA would look only backwards.
        tagger.encoder.set_attn_implementation("eager")

    def forward(self, ids: Tensor, boxes: Tensor) -> Tensor:
        encoder = self.tagger.encoder
        states = encoder.embeddings(input_ids=ids, bbox=boxes)
        return self.tagger.head(encoder.encoder(states).last_hidden_state).log_softmax(2)


def _export(tagger: Tagger, path: Path) -> None:
    silence_telemetry()
    import onnx
    from onnxruntime.quantization import quantize_dynamic

    example = torch.zeros(1, 8, dtype=torch.long), torch.zeros(1, 8, 4, dtype=torch.long)
    facts = {name: held for name, held in vars(tagger.vocabulary).items() if name != "tokenizer"}
    logging.disable(logging.WARNING)  # Both libraries give advice that does not concern users.
    try:
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            full = Path(folder, "full.onnx")
            torch.onnx.export(
                _OneWindow(tagger).eval(),
                example,
                full,
                input_names=["ids", "boxes"],
                dynamic_shapes=[{1: "pieces"}, {1: "pieces"}],
                verbose=False,
            )
            graph = onnx.load(full)
            for node in graph.graph.node:
                del node.metadata_props[:]  # Stack traces, with this machine's paths.
            facts["tags"] = tagger.head.out_features
            onnx.helper.set_model_props(graph, {"eigen_ray": json.dumps(facts)})
            # With all eight bits, sums overflow on processors that lack VNNI.
            quantize_dynamic(graph, path, ["MatMul"], per_channel=True, reduce_range=True)
    finally:
        logging.disable(logging.NOTSET)
