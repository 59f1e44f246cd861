"""A support vector machine: fitted by scikit-learn, kept and run as plain arrays."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

MOST_SAMPLES = 10_000
"""Fitting takes the square of this in memory and more than that in time."""


class SupportVectors(nn.Module):
    vectors: Tensor
    gamma: Tensor
    coefficients: Tensor
    intercepts: Tensor

    def __init__(self, layers: int, classes: int, width: int) -> None:
        super().__init__()
        for name in ("vectors", "gamma", "coefficients", "intercepts"):
            self.register_buffer(name, torch.empty(0))
        self._pairs = list(combinations(range(classes), 2))
        self._classes = classes

    def _kernel(self, rows: Tensor) -> Tensor:
        return torch.cdist(rows, self.vectors.float()).square_().mul_(-self.gamma).exp_()

    def fit(self, pictures: Tensor, labels: Tensor) -> None:
        from sklearn.svm import SVC

        self.vectors = pictures.flatten(1).half()
        rows = self.vectors.float()
        self.gamma = 1 / (rows.shape[1] * rows.var()).clamp(min=1e-6)
        fitted = SVC(C=5, kernel="precomputed").fit(self._kernel(rows).numpy(), labels.numpy())
        # scikit-learn packs one column per pair of classes into rows shared between the pairs.
        owner = np.repeat(np.arange(self._classes), fitted.n_support_)
        dual = fitted.dual_coef_
        columns = [dual[b - 1] * (owner == a) + dual[a] * (owner == b) for a, b in self._pairs]
        sign = -1 if self._classes == 2 else 1
        self.vectors = self.vectors[fitted.support_]
        self.coefficients = sign * torch.tensor(np.stack(columns, 1), dtype=torch.float32)
        self.intercepts = sign * torch.tensor(fitted.intercept_, dtype=torch.float32)

    def forward(self, pictures: Tensor) -> Tensor:
        """Duels won by each class; its weakest margin breaks ties and says how sure it is."""
        margins = self._kernel(pictures.flatten(1)) @ self.coefficients + self.intercepts
        first, second = torch.tensor(self._pairs).T
        duels = margins.new_full((len(margins), self._classes, self._classes), torch.inf)
        duels[:, first, second], duels[:, second, first] = margins, -margins
        return (duels > 0).sum(2) * 4 + duels.amin(2).tanh() * 1.9

    def load_state_dict(
        self, state_dict: Mapping[str, Any], strict: bool = True, assign: bool = False
    ) -> Any:
        # The number of support vectors is known only from what is loaded.
        for name, _ in list(self.named_buffers()):
            setattr(self, name, state_dict[name])
        return super().load_state_dict(state_dict, strict, assign)
