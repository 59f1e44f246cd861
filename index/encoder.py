"""A BERT sentence model run in NumPy, so that a question need not wait for torch to be imported."""

import json
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from scipy.special import ndtr
from tokenizers import Tokenizer

from xai_engine.arrays import Array


class Encoder:
    """Gives what sentence-transformers gives for a model that pools by the mean."""

    def __init__(self, folder: Path) -> None:
        settings = json.loads((folder / "config.json").read_bytes())
        self._layers, self._heads = settings["num_hidden_layers"], settings["num_attention_heads"]
        self._epsilon = settings["layer_norm_eps"]
        self._weights = load_file(folder / "model.safetensors")
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        limits = json.loads((folder / "sentence_bert_config.json").read_bytes())
        self.tokenizer.enable_truncation(limits["max_seq_length"])

    def vector(self, text: str) -> Array:
        tokens = self.tokenizer.encode(text).ids
        words, places, kinds = (
            self._weights[f"embeddings.{table}_embeddings.weight"]
            for table in ("word", "position", "token_type")
        )
        # A column for each token: BLAS is quickest with the weights on the left.
        states = self._normed("embeddings", (words[tokens] + places[: len(tokens)] + kinds[0]).T)
        for number in range(self._layers):
            layer = f"encoder.layer.{number}"
            attended = self._attended(f"{layer}.attention.self", states)
            states = self._added(f"{layer}.attention.output", attended, states)
            inner = self._linear(f"{layer}.intermediate.dense", states)
            states = self._added(f"{layer}.output", inner * ndtr(inner), states)
        mean: Array = states.mean(1)
        return mean / np.linalg.norm(mean)

    def _attended(self, name: str, states: Array) -> Array:
        queries, keys, values = (
            self._linear(f"{name}.{part}", states).reshape(self._heads, -1, states.shape[1])
            for part in ("query", "key", "value")
        )
        scores = keys.mT @ queries / keys.shape[1] ** 0.5
        shares = np.exp(scores - scores.max(1, keepdims=True))
        return np.asarray(values @ (shares / shares.sum(1, keepdims=True))).reshape(states.shape)

    def _added(self, name: str, inputs: Array, states: Array) -> Array:
        return self._normed(name, states + self._linear(f"{name}.dense", inputs))

    def _linear(self, name: str, inputs: Array) -> Array:
        outputs: Array = self._weights[f"{name}.weight"] @ inputs
        outputs += self._weights[f"{name}.bias"][:, None]
        return outputs

    def _normed(self, name: str, states: Array) -> Array:
        scale, shift = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        centred = states - states.mean(0)
        centred /= np.sqrt(np.square(centred).mean(0) + self._epsilon)
        return np.asarray(centred * scale[:, None] + shift[:, None])
