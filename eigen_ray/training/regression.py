"""Fitting the weights of clues, where a label may allow several answers."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from eigen_ray.document import Floats, Indices, Mask
from eigen_ray.models.clues.codes import Clues
from eigen_ray.models.clues.weights import Weights, incidence

_PLIANCY = np.array([1.0, 0.6, 1.5, 2.5])
"""How readily each family's weights move. Position misleads on a new layout; votes do not."""

_TINY = 1e-30


def fit_ranking(
    contests: Sequence[tuple[Clues, Mask, float]], guesses: Mapping[int, float]
) -> Weights:
    """Each contest has its entrants' clues, those that may be the winner, and a weight."""
    if not contests:
        codes = np.array(sorted(guesses), np.uint32)
        return Weights(codes, np.array([guesses[code] for code in codes.tolist()], np.float32))
    width = max(clues.shape[1] for clues, _, _ in contests)
    clues = np.vstack([np.pad(own, ((0, 0), (0, width - own.shape[1]))) for own, _, _ in contests])
    right = np.concatenate([right for _, right, _ in contests])
    weight = np.array([weight for _, _, weight in contests])
    sizes = [len(right) for _, right, _ in contests]
    starts, owner = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)

    def loss(scores: Floats) -> tuple[float, Floats]:
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[owner], dtype=float)
        total, won = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts) + _TINY
        slope = weight[owner] * odds * (1 / total[owner] - right / won[owner])
        return float(weight @ np.log(total / won)), slope

    codes = np.union1d(clues, list(guesses)).astype(np.uint32)
    start = np.array([guesses.get(code, 0) for code in codes.tolist()], np.float32)
    return _fit(clues, codes, start, loss, stiffness=0.2)


def fit_classes(clues: Clues, allowed: Mask, leaning: Floats, stiffness: float) -> Weights:
    """`allowed` and `leaning`, a fixed part of the scores, are (things, classes)."""

    def loss(scores: Floats) -> tuple[float, Floats]:
        chances = softmax(scores + leaning, axis=1)
        kept = (chances * allowed).sum(axis=1, keepdims=True) + _TINY
        return -np.log(kept).sum(dtype=float), chances - chances * allowed / kept

    codes, counts = np.unique(clues, return_counts=True)
    codes = codes[counts > 1]
    return _fit(clues, codes, np.zeros((len(codes), allowed.shape[1]), np.float32), loss, stiffness)


def _fit(
    clues: Clues,
    codes: Indices,
    start: Floats,
    loss: Callable[[Floats], tuple[float, Floats]],
    stiffness: float,
) -> Weights:
    """Minimise a loss of the scores, with each weight tied to its start by a spring."""
    held = incidence(clues, codes)
    pliancy = _PLIANCY[codes % 4].reshape(-1, *[1] * (start.ndim - 1))

    def weights(moves: Floats) -> Floats:
        return (start + pliancy * moves.reshape(start.shape)).astype(np.float32)

    def objective(moves: Floats) -> tuple[float, Floats]:
        value, slope = loss(held @ weights(moves))
        gradient = (pliancy * (held.T @ slope.astype(np.float32))).ravel()
        return value + stiffness / 2 * float(moves @ moves), gradient + stiffness * moves

    if not start.size:
        return Weights(codes, start)
    limits = {"maxiter": 60, "ftol": 1e-5, "maxcor": 6}
    best = minimize(objective, np.zeros(start.size), jac=True, method="L-BFGS-B", options=limits)
    return Weights(codes, weights(best.x))
