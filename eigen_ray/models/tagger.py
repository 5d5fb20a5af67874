"""A layout transformer that tags each word."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from eigen_ray.layout import Layout
from eigen_ray.models.backbone import BOX_GRIDS, load_backbone
from eigen_ray.models.pieces import PageTags, Vocabulary
from eigen_ray.models.windows import Encoded

_GPU_BATCH = 32


class Tagger(nn.Module):
    def __init__(self, encoder: Any, tokenizer: Any, class_count: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.tokenizer = tokenizer
        self.head = nn.Linear(encoder.config.hidden_size, 2 * class_count - 1)
        self.vocabulary = Vocabulary(
            tokenizer.backend_tokenizer,
            start=tokenizer.cls_token_id,
            end=tokenizer.sep_token_id,
            unknown=tokenizer.unk_token_id,
            window_size=min(encoder.config.max_position_embeddings - 2, 512) - 2,
            grid=BOX_GRIDS[encoder.config.model_type],
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        head = load_file(folder / "head.safetensors")
        tagger = cls(*load_backbone(str(folder)), class_count=(len(head["bias"]) + 1) // 2)
        tagger.head.load_state_dict(head)
        return tagger.eval()

    def save(self, folder: Path) -> None:
        self.encoder.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        save_file(self.head.state_dict(), folder / "head.safetensors")

    def forward(self, windows: Sequence[Encoded]) -> Tensor:
        """Log probabilities (words, tags) for the words of all windows, end to end."""
        # A CPU gains nothing from batches, and would pay for their padding.
        size = _GPU_BATCH if self.head.weight.is_cuda else 1
        states = [self.read_batch(windows[at : at + size]) for at in range(0, len(windows), size)]
        return self.head(torch.cat(states)).float().log_softmax(1)

    def read_batch(self, windows: Sequence[Encoded]) -> Tensor:
        """The encoder's state at the first piece of each word."""
        ids, boxes, firsts = zip(*map(self.vocabulary.sequence, windows), strict=True)
        device = self.head.weight.device

        def padded(rows: Sequence[np.ndarray], padding: int = 0) -> Tensor:
            batch = pad_sequence(list(map(torch.from_numpy, rows)), True, padding)
            pinned = batch.pin_memory() if device.type == "cuda" else batch
            return pinned.to(device, non_blocking=True)

        states = self.encoder(
            input_ids=padded(ids, self.tokenizer.pad_token_id),
            bbox=padded(boxes),
            attention_mask=padded([np.ones_like(row) for row in ids]),
        ).last_hidden_state
        return states[padded(firsts)]

    @torch.inference_mode()
    def predict(self, layouts: Sequence[Layout]) -> list[PageTags]:
        half = self.head.weight.is_cuda and torch.cuda.is_bf16_supported(including_emulation=False)
        with torch.autocast(self.head.weight.device.type, torch.bfloat16, enabled=half):
            return self.vocabulary.tag(
                layouts, lambda windows: self(windows).cpu().numpy(), self.head.out_features
            )


def to_classes(tags: Tensor) -> Tensor:
    """Sum the log probabilities of tags into those of classes."""
    return torch.cat([tags[:, :1], torch.logaddexp(tags[:, 1::2], tags[:, 2::2])], dim=1)
