"""CAGE, a generative model of votes, in log space.

Given a word's class y, rule j fires with probability sigmoid(theta[y, j]), independently of the
other rules. A rule that carries a score then draws it from a Beta distribution. Unlike the
paper's form, the prior over classes is a parameter of its own: tying it to theta would make
every class equally likely on a word where nothing fires.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from eigen_ray.document import Floats, Indices, Mask
from eigen_ray.rules.ruleset import FULL_SCORE, Votes

# A Beta density is unbounded at 0 and 1, and would grow without limit on a repeated score.
_SCORE_MARGIN = 0.02
_LARGEST_RHO = 3.0
_UNOPPOSED = 0.51
_LESSON_WEIGHT = 2


@dataclass(frozen=True)
class Beliefs:
    """What is known before fitting. `prior` has an entry for each class, the rest for each rule."""

    classes: Indices
    precision: Floats
    expected_score: Floats
    continuous: Mask
    prior: Floats


class Aggregator(nn.Module):
    votes_for: Tensor
    precision: Tensor
    expected_score: Tensor
    continuous: Tensor
    believed_prior: Tensor

    def __init__(self, beliefs: Beliefs) -> None:
        super().__init__()
        classes = torch.as_tensor(beliefs.classes, dtype=torch.long)
        self.register_buffer("votes_for", torch.eye(len(beliefs.prior))[classes].T.contiguous())
        self.register_buffer("precision", torch.tensor(beliefs.precision).float())
        self.register_buffer("expected_score", torch.tensor(beliefs.expected_score).float())
        self.register_buffer("continuous", torch.tensor(beliefs.continuous).float())
        self.register_buffer("believed_prior", torch.tensor(beliefs.prior).float())

        # Start at the believed precisions, with each rule finding half of its class.
        share = self.believed_prior[classes]
        false_rate = (share / (1 - share) * (1 / self.precision - 1) / 2).clamp(1e-6, 0.4)
        self.theta = nn.Parameter((1 - self.votes_for) * false_rate.logit())
        self.rho = nn.Parameter(torch.zeros_like(self.theta))
        self.prior_logits = nn.Parameter(self.believed_prior.log())

    @classmethod
    def from_state(cls, state: dict[str, Tensor]) -> Self:
        names = ("precision", "expected_score", "continuous", "believed_prior")
        classes = state["votes_for"].argmax(dim=0).numpy()
        aggregator = cls(Beliefs(classes, *(state[name].numpy() for name in names)))
        aggregator.load_state_dict(state)
        return aggregator

    def forward(self, votes: Tensor) -> Tensor:
        """log P(votes, class) as (words, classes), for (words, rules) votes."""
        fired = (votes > 0).to(self.theta)
        joint = (
            self.prior_logits.log_softmax(0)
            + fired @ logsigmoid(self.theta).T
            + (1 - fired) @ logsigmoid(-self.theta).T
        )
        if not self.continuous.any():
            return joint
        mean = torch.where(self.votes_for > 0, self.expected_score, 1 - self.expected_score)
        concentration = (_LARGEST_RHO * torch.tanh(self.rho / _LARGEST_RHO)).exp()
        a, b = mean * concentration, (1 - mean) * concentration
        score = (votes.to(self.theta) / FULL_SCORE).clamp(_SCORE_MARGIN, 1 - _SCORE_MARGIN)
        scored = fired * self.continuous
        return (
            joint
            + (scored * score.log()) @ (a - 1).T
            + (scored * (1 - score).log()) @ (b - 1).T
            + scored @ (concentration.lgamma() - a.lgamma() - b.lgamma()).T
        )

    def voted(self, votes: Tensor) -> Tensor:
        """(words, classes): whether any rule voted for the class."""
        return (votes > 0).to(self.theta) @ self.votes_for.T > 0

    def log_precision(self) -> tuple[Tensor, Tensor]:
        """For each rule, the log probabilities that a vote is right and that it is wrong."""
        given_vote = (self.prior_logits[:, None] + logsigmoid(self.theta)).log_softmax(0)
        wrong = given_vote.masked_fill(self.votes_for > 0, -torch.inf).logsumexp(0)
        return (given_vote * self.votes_for).sum(0), wrong

    def guide(self) -> Tensor:
        """Cross-entropy from the believed precisions and prior to the model's own."""
        right, wrong = self.log_precision()
        quality = -(self.precision * right + (1 - self.precision) * wrong)
        # One term a class, as log-odds, or a field of one word a page would have no anchor.
        drift = self.prior_logits.log_softmax(0) - self.believed_prior.log()
        return quality.sum() / max(len(quality), 1) + drift.square().mean()

    @torch.no_grad()
    def predict(self, votes: Votes) -> Floats:
        """(words, classes) probabilities. A field for which no rule voted counts as no field.

        Rules that usually fire together make each other's silence look like dissent. So where the
        votes agree, and a mostly right rule is among them, their field is never the less likely.
        """
        tensor = torch.tensor(votes, device=self.theta.device)
        voted = self.voted(tensor)
        unopposed = self.voted(tensor * (self.precision > 0.5)) & (voted.sum(1, keepdim=True) == 1)
        posterior = (self(tensor).softmax(1) * voted).maximum(unopposed * _UNOPPOSED)
        posterior[:, 0] = 1 - posterior[:, 1:].sum(1)
        return posterior.cpu().numpy()

    def fit(
        self,
        patterns: Votes,
        counts: Indices,
        lessons: tuple[Votes, Mask, Indices] | None = None,
        *,
        guide_weight: float = 1.0,
    ) -> None:
        """Minimise the guided negative log-likelihood of distinct rows of votes.

        Alone, that takes two rules that share out a field for two classes, and settles conflicts
        the wrong way. `lessons`, which are counted rows with their allowed classes, prevent it.
        """
        taught, allowed, seen = lessons or (patterns[:0], np.ones((0, 1), bool), counts[:0])
        votes, barred = torch.tensor(np.vstack([patterns, taught])), ~torch.tensor(allowed)
        shares = torch.tensor(counts / np.sum(counts)).float()
        lesson_shares = torch.tensor(_LESSON_WEIGHT * seen / max(seen.sum(), 1)).float()
        optimizer = torch.optim.Adam(self.parameters(), lr=0.15, fused=True)
        for _ in range(150):
            optimizer.zero_grad()
            joint, labelled = self(votes).split([len(patterns), len(taught)])
            right = labelled.log_softmax(1).masked_fill(barred, -1e4).logsumexp(1)
            likelihood = shares @ joint.logsumexp(1) + lesson_shares @ right
            (guide_weight * self.guide() - likelihood).backward()
            optimizer.step()
        optimizer.zero_grad()
