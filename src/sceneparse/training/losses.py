"""Cross-entropy against counts of labelled pixels, which serves pixels, cells and regions alike."""

import numpy as np
from torch import Tensor, as_tensor
from torch.nn import functional as F

from sceneparse.core.classes import UNLABELLED
from sceneparse.training.scores import count_pairs


def frequency_weights(counts: np.ndarray, balance: float) -> np.ndarray:
    """Frequency^−balance for each class, averaging 1 over the pixels counted.

    Weighting a loss by these equals drawing samples that way, without the added noise.
    """
    shares = counts / counts.sum()
    weights = np.maximum(shares, 1e-4) ** -balance
    return (weights / (weights @ shares)).astype(np.float32)


def soft_loss(scores: Tensor, targets: np.ndarray) -> Tensor:
    """Mean cross-entropy of ...×C scores, where `targets` gives the weight on each class of each."""
    weights = as_tensor(targets, device=scores.device)
    return -(weights * scores.float().log_softmax(-1)).sum() / max(float(targets.sum()), 1e-9)


def pixel_loss(scores: Tensor, labels: np.ndarray, class_weights: np.ndarray) -> Tensor:
    """Mean cross-entropy of N×C×H×W scores over the labelled pixels of N×H×W; zero if there are none."""
    truth = as_tensor(labels.astype(np.int64), device=scores.device)
    weights = as_tensor(class_weights, device=scores.device)
    total = F.cross_entropy(scores.float(), truth, weights, ignore_index=UNLABELLED, reduction="sum")
    return total / max(1, int(np.count_nonzero(labels != UNLABELLED)))


def cell_counts(labels: np.ndarray, cell: int, classes: int) -> np.ndarray:
    """N×H×W labels → N×h×w×C float32: the pixels of each class in each `cell` × `cell` square."""
    batch, height, width = labels.shape
    shape = (batch, height // cell, width // cell)
    cells = np.arange(np.prod(shape)).reshape(shape)
    counts = count_pairs(cells.repeat(cell, axis=1).repeat(cell, axis=2), labels, (cells.size, classes))
    return counts.reshape(*shape, classes).astype(np.float32)
