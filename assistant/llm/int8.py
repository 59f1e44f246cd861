"""Loading a language model with 8-bit weights, for half the memory and quick reading on a CPU."""

import math
from pathlib import Path

import torch
from accelerate import init_empty_weights
from safetensors import safe_open
from scipy.linalg import hadamard
from torch import Tensor, nn
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedModel

_BLOCK, _ROWS_AT_ONCE = 64, 128
# Without VNNI instructions, sums of 8-bit products overflow unless the inputs keep to 7 bits.
_INPUT_RANGE = 63


class Int8Linear(nn.Module):
    """Inputs and weights take the same rotation, which spreads outliers and keeps the product."""

    def __init__(self, weight: Tensor, bias: Tensor | None, scratch: Tensor | None = None) -> None:
        super().__init__()
        block = math.gcd(weight.shape[1], _BLOCK)
        self._rotation = torch.tensor(hadamard(block), dtype=torch.float32) / math.sqrt(block)
        levels = torch.empty(0, dtype=torch.int8) if scratch is None else scratch
        levels, self._scales = levels.resize_(weight.shape), torch.empty(len(weight))
        for start in range(0, len(weight), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            levels[rows], self._scales[rows, None] = self._rounded(weight[rows].float(), 127)
        self._packed = torch.ops.onednn.qlinear_prepack(levels, None)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self._bias = None if bias is None else bias.float()

    def _rounded(self, rows: Tensor, top: int) -> tuple[Tensor, Tensor]:
        turned = (rows.reshape(-1, len(self._rotation)) @ self._rotation).view(rows.shape)
        scales = turned.abs().amax(1, keepdim=True).clamp_(min=1e-12) / top
        return turned.div_(scales).round_(), scales

    def forward(self, inputs: Tensor) -> Tensor:
        levels, scales = self._rounded(inputs.flatten(0, -2), _INPUT_RANGE)
        outputs: Tensor = torch.ops.onednn.qlinear_pointwise(
            *(levels.add_(_INPUT_RANGE).to(torch.uint8), 1.0, _INPUT_RANGE),
            *(self._packed, self._scales, self._zeros),
            *(None, 1.0, 0, torch.float32, "none", [], ""),
        ).mul_(scales)
        outputs = outputs if self._bias is None else outputs + self._bias
        return outputs.view(*inputs.shape[:-1], -1)


def load_int8(folder: Path) -> PreTrainedModel | None:
    """None where the processor or the checkpoint's layout does not allow it."""
    if not torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        return None
    file_of = {
        key: file
        for file in folder.glob("model*.safetensors")
        for key in safe_open(file, "pt").offset_keys()
    }
    with init_empty_weights():
        model = AutoModelForCausalLM.from_config(
            AutoConfig.from_pretrained(folder), dtype=torch.float32
        )
    model.tie_weights()
    stored_as = {id(parameter): key for key, parameter in model.named_parameters()}
    if not set(stored_as.values()) <= set(file_of):
        return None

    def read(parameter: Tensor) -> Tensor:
        # The file is opened for each tensor, so that what has been read does not stay mapped.
        key = stored_as[id(parameter)]
        tensor: Tensor = safe_open(file_of[key], "pt").get_tensor(key)
        return tensor

    # One buffer for every layer; freed ones would leave gigabytes of holes in the heap.
    scratch = torch.empty(0, dtype=torch.int8)
    for name, module in list(model.named_modules()):
        if isinstance(module, nn.Linear):
            bias = None if module.bias is None else read(module.bias)
            model.set_submodule(name, Int8Linear(read(module.weight), bias, scratch))
            continue
        for key, parameter in list(module.named_parameters(recurse=False)):
            value = read(parameter) if isinstance(module, nn.Embedding) else read(parameter).float()
            setattr(module, key, nn.Parameter(value, requires_grad=False))
        if isinstance(module, nn.Embedding):
            module.register_forward_hook(lambda module, inputs, outputs: outputs.float())
    loaded: PreTrainedModel = model.eval()
    return loaded
