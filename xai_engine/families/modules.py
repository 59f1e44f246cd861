"""Between plain arrays and torch modules."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn

from xai_engine.arrays import Array


def as_input(pictures: Array) -> Tensor:
    tensor = torch.from_numpy(pictures.astype(np.float32))
    return tensor.contiguous(memory_format=torch.channels_last)


def weights_of(module: nn.Module) -> dict[str, Array]:
    return {name: tensor.contiguous().numpy() for name, tensor in module.state_dict().items()}


def restored(module: nn.Module, weights: Mapping[str, Array]) -> nn.Module:
    module.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    module.to(memory_format=torch.channels_last)
    return module.eval()


def logits_of(module: nn.Module, pictures: Array) -> Array:
    with torch.inference_mode():
        return np.asarray(module(as_input(pictures)))
