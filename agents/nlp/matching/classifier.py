"""Fits a softmax classifier to a kiosk's example vectors, the same way every time."""

import numpy as np
from numpy.typing import NDArray

from models.embedding import Vectors

RECIPE = "1"  # Part of the cache key: change it with anything below.
_PRIOR_VARIANCE = 50.0  # Accuracy is flat from 30 to 100.
_START_SCALE = 10.0  # Starting from the centroids saves most of the steps.
_STEPS = 40
_RATE = 8.0
_MOMENTUM = 0.9
_BLOCK = 2048  # Examples at a time, which bounds memory for a large sheet.


def fit_head(examples: Vectors, owners: NDArray[np.intp], centroids: Vectors) -> Vectors:
    """A row of weights for each centroid, by Nesterov's gradient descent."""
    weights = (centroids - centroids.mean(axis=0)) * _START_SCALE
    velocity = np.zeros_like(weights)
    # An answer with many examples would otherwise take long steps, and win every doubtful case.
    shares = (len(owners) / len(centroids) / np.bincount(owners)[owners]).astype(np.float32)
    rate = _RATE * len(centroids) / len(owners)
    for _ in range(_STEPS):
        ahead = weights + _MOMENTUM * velocity
        gradient = ahead / _PRIOR_VARIANCE
        for start in range(0, len(owners), _BLOCK):
            block = slice(start, start + _BLOCK)
            errors = _softmax(examples[block] @ ahead.T)
            errors[np.arange(len(errors)), owners[block]] -= 1
            gradient += errors.T @ (examples[block] * shares[block, None])
        velocity = _MOMENTUM * velocity - rate * gradient
        weights += velocity
    return np.asarray(weights, np.float32)


def _softmax(logits: Vectors) -> Vectors:
    odds: Vectors = np.exp(logits - logits.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds
