"""The inverse of the Cholesky factor of a likeness matrix, from which a regression is a few products."""

import numpy as np

from tokenworth.throughput.constants import Singles


def whitening(alike: Singles, noise: Singles | float) -> Singles:
    noisy = alike.copy()
    noisy[np.diag_indices(len(noisy))] += noise
    return _inverse_factor(noisy)


def _inverse_factor(matrix: Singles) -> Singles:
    """By halves, which turns the work into matrix products: numpy cannot invert a triangle as one."""
    if len(matrix) <= 48:
        return np.linalg.inv(np.linalg.cholesky(matrix)).astype(np.float32)
    half = len(matrix) // 2
    first = _inverse_factor(matrix[:half, :half])
    across = matrix[half:, :half] @ first.T
    return joined(first, across, _inverse_factor(matrix[half:, half:] - across @ across.T))


def joined(first: Singles, across: Singles, second: Singles) -> Singles:
    size = len(first)
    whole = np.zeros((size + len(second),) * 2, np.float32)
    whole[:size, :size], whole[size:, size:], whole[size:, :size] = first, second, -second @ (across @ first)
    return whole
