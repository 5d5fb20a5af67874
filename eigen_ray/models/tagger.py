"""A layout transformer that tags each word.

Tag 0 is "no field"; class c has the tags 2c - 1, which begins a value, and 2c, which continues it.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from eigen_ray.document import Floats
from eigen_ray.layout import Layout
from eigen_ray.models.backbone import BOX_GRIDS, load_backbone
from eigen_ray.models.windows import NO_PIECE, Encoded, Window, cut_windows

MOST_PIECES = 4  # The rest of a long code or number says little, and costs as much.
_GPU_BATCH = 32


class Tagger(nn.Module):
    def __init__(self, encoder: Any, tokenizer: Any, class_count: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.tokenizer = tokenizer
        self.head = nn.Linear(encoder.config.hidden_size, 2 * class_count - 1)
        self.window_size = min(encoder.config.max_position_embeddings - 2, 512) - 2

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

    def encode(self, layout: Layout) -> tuple[Encoded, list[Window]]:
        pieces = np.full((len(layout), MOST_PIECES), NO_PIECE, np.int32)
        pieces[:, 0] = self.tokenizer.unk_token_id  # For words that the tokenizer discards.
        words = [[text] for text in layout.texts]
        encodings = self.tokenizer.backend_tokenizer.encode_batch(
            words, is_pretokenized=True, add_special_tokens=False
        )
        for row, encoding in zip(pieces, encodings, strict=True):
            ids = encoding.ids[:MOST_PIECES]
            row[: len(ids)] = ids
        encoded = Encoded(pieces, layout.boxes.astype(np.float32))
        return encoded, cut_windows(encoded.lengths, self.window_size)

    def forward(self, windows: Sequence[Encoded]) -> Tensor:
        """Log probabilities (words, tags) for the words of all windows, end to end."""
        # A CPU gains nothing from batches, and would pay for their padding.
        size = _GPU_BATCH if self.head.weight.is_cuda else 1
        states = [self.read_batch(windows[at : at + size]) for at in range(0, len(windows), size)]
        return self.head(torch.cat(states)).float().log_softmax(1)

    def read_batch(self, windows: Sequence[Encoded]) -> Tensor:
        """The encoder's state at the first piece of each word."""
        ids, boxes, firsts = zip(*map(self._sequence, windows), strict=True)
        device = self.head.weight.device

        def padded(rows: Sequence[Tensor], padding: int = 0) -> Tensor:
            return pad_sequence(list(rows), batch_first=True, padding_value=padding).to(device)

        states = self.encoder(
            input_ids=padded(ids, self.tokenizer.pad_token_id),
            bbox=padded(boxes),
            attention_mask=padded([torch.ones_like(row) for row in ids]),
        ).last_hidden_state
        return states[padded(firsts)]

    def _sequence(self, window: Encoded) -> tuple[Tensor, Tensor, Tensor]:
        """Piece ids between the start and end markers, their boxes, and which begin a word."""
        word, piece = np.nonzero(window.pieces != NO_PIECE)
        ids = np.r_[
            self.tokenizer.cls_token_id, window.pieces[word, piece], self.tokenizer.sep_token_id
        ]
        boxes = torch.tensor(np.vstack([[0] * 4, window.boxes[word].clip(0, 1), [1] * 4])).float()
        if grid := BOX_GRIDS[self.encoder.config.model_type]:
            boxes = (boxes * grid).round().long()
        return torch.tensor(ids).long(), boxes, torch.tensor(np.r_[False, piece == 0, False])

    @torch.inference_mode()
    def predict(self, layout: Layout) -> tuple[Floats, Floats]:
        """Two (words, classes) arrays: P(class), and P(a value begins here | class)."""
        encoded, windows = self.encode(layout)
        tags = torch.zeros(len(layout), self.head.out_features)
        if windows:
            scores = self([encoded[window.words] for window in windows]).cpu()
            sizes = [window.words.stop - window.words.start for window in windows]
            for window, part in zip(windows, scores.split(sizes), strict=True):
                offset = window.words.start
                tags[window.owned] = part[window.owned.start - offset : window.owned.stop - offset]
        classes = to_classes(tags)
        begins = torch.cat([tags[:, :1], tags[:, 1::2]], dim=1) - classes
        return classes.exp().numpy(), begins.exp().numpy()


def to_classes(tags: Tensor) -> Tensor:
    """Sum the log probabilities of tags into those of classes."""
    return torch.cat([tags[:, :1], torch.logaddexp(tags[:, 1::2], tags[:, 2::2])], dim=1)
