"""EIGEN's joint loss over a tagger and an aggregator."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from eigen_ray.document import Floats
from eigen_ray.models.aggregator import Aggregator
from eigen_ray.models.tagger import Tagger, to_classes
from eigen_ray.training.examples import Example
from eigen_ray.training.settings import LossWeights

_IMPOSSIBLE = -1e4  # A log probability that stays finite in gradients.
_SILENT_WEIGHT = 0.3  # For words on which no rule fires.
_LEAST_BELIEF = 1e-3


class JointModel(nn.Module):
    """Both models in one module, so that DDP keeps both in step.

    Without an aggregator, only the first term remains: that is supervised training.
    """

    def __init__(
        self,
        tagger: Tagger,
        aggregator: Aggregator | None,
        weights: LossWeights,
        class_weights: Floats,
    ) -> None:
        super().__init__()
        self.tagger = tagger
        self.aggregator = aggregator
        self.weights = weights
        self.class_weights = class_weights

    def forward(self, batch: Sequence[Example], rank: int = 0, workers: int = 1) -> Tensor:
        """This worker's part of the loss, scaled so that the mean over workers is the whole."""
        terms = self.terms(batch, rank, workers)
        weighted = [getattr(self.weights, name) * term for name, term in terms.items()]
        return workers * torch.stack(weighted).sum()

    def terms(self, batch: Sequence[Example], rank: int = 0, workers: int = 1) -> dict[str, Tensor]:
        """This worker's part of each term. Each is a mean over the words of the whole batch."""
        tags = self.tagger([example.words for example in batch[rank::workers]])

        def mine(arrays: Sequence[np.ndarray]) -> Tensor:
            return torch.tensor(np.concatenate(arrays[rank::workers]), device=tags.device)

        def mean(losses: Tensor, weights: Sequence[np.ndarray]) -> Tensor:
            total = sum(weight.sum() for weight in weights)
            return (losses * mine(weights).float()).sum() / max(total, 1e-9)

        allowed = mine(
            [
                np.ones((len(e), tags.shape[1]), bool) if e.allowed is None else e.allowed
                for e in batch
            ]
        )
        surprise = -tags.masked_fill(~allowed, _IMPOSSIBLE).logsumexp(1)
        terms = {"labels": mean(surprise, [self._label_weights(e) for e in batch])}
        if self.aggregator is None:
            return terms

        with torch.autocast(tags.device.type, enabled=False):
            joint = self.aggregator(mine([example.votes for example in batch]))
            unlabelled = [np.full(len(e), e.allowed is None) for e in batch]
            heard = mine([example.heard for example in batch])
            # Where fields fill the page, the likelihood can tie one field's rule to another field.
            voted = mine([example.voted for example in batch])
            ruled_out = voted.any(1, keepdim=True) & ~voted
            ruled_out[:, 0] = False
            belief = joint.masked_fill(ruled_out, _IMPOSSIBLE).log_softmax(1)
            divergence = _divergence(to_classes(tags), belief, heard)
            return terms | {
                "likelihood": mean(-joint.logsumexp(1), unlabelled),
                "agreement": mean(divergence, [self._agreement_weights(e) for e in batch]),
                "guide": self.aggregator.guide() / workers,
            }

    def _label_weights(self, example: Example) -> Floats:
        if example.allowed is None:
            return np.zeros(len(example))
        return self.class_weights[(example.allowed.argmax(axis=1) + 1) // 2]

    def _agreement_weights(self, example: Example) -> Floats:
        return np.maximum((example.voted * self.class_weights).max(axis=1), _SILENT_WEIGHT)


def _divergence(tagger: Tensor, aggregator: Tensor, heard: Tensor) -> Tensor:
    """KL(tagger || aggregator) for each word, from (words, classes) log probabilities.

    Fields on which the rules are not heard are pooled with "no field" on both sides. Otherwise
    their silence would teach the tagger that such a field never occurs.
    """
    apart = heard.clone()
    apart[:, 0] = False

    def pooled(scores: Tensor) -> Tensor:
        rest = scores.masked_fill(apart, _IMPOSSIBLE).logsumexp(1, keepdim=True)
        return torch.cat([rest, scores.masked_fill(~apart, _IMPOSSIBLE)[:, 1:]], dim=1)

    # Rules are not independent, so the aggregator is too sure; bound what it can demand.
    doubting = (aggregator.exp() + _LEAST_BELIEF).log().log_softmax(1)
    p, q = pooled(tagger), pooled(doubting)
    return (p.exp() * (p - q)).sum(1)
