"""A model from the hub or a folder, as a LangChain chat model that runs in this process."""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from threading import Lock
from typing import Any

import torch
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, convert_to_openai_messages
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable
from pydantic import PrivateAttr
from torch import Tensor
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

from assistant.llm.int8 import load_int8
from assistant.llm.providers import LOCAL
from index.hub import model_folder, quiet_transformers
from xai_engine.hardware import best_device

_MOST_TOKENS = 200


def _shared_start(paths: Sequence[Sequence[int]]) -> list[int]:
    steps = takewhile(lambda step: len(set(step)) == 1, zip(*paths, strict=False))
    return [step[0] for step in steps]


class LocalChatModel(BaseChatModel):
    """Structured output scores the allowed replies, and never writes any other."""

    name: str | None = None
    _network: Any = PrivateAttr()
    _tokenizer: Any = PrivateAttr()
    _memory: dict[str, tuple[list[int], DynamicCache]] = PrivateAttr(default_factory=dict)
    _lock: Lock = PrivateAttr(default_factory=Lock)

    def model_post_init(self, context: Any) -> None:
        super().model_post_init(context)
        quiet_transformers()
        folder = model_folder(str(self.name))
        device = best_device(sum(file.stat().st_size for file in folder.glob("model*.safetensors")))
        self._tokenizer = AutoTokenizer.from_pretrained(folder)
        self._network = load_int8(folder) if device.type == "cpu" else None
        if self._network is None:
            self._network = AutoModelForCausalLM.from_pretrained(
                folder, device_map=device, use_safetensors=True
            )

    @property
    def _llm_type(self) -> str:
        return LOCAL

    def get_token_ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False))

    def with_structured_output(
        self, schema: Any, *, include_raw: bool = False, **kwargs: Any
    ) -> Runnable[Any, Any]:
        """For a JSON schema of one field with a list of allowed values."""
        ((field, allowed),) = schema["properties"].items()
        replies = {value: json.dumps({field: value}) for value in allowed["enum"]}

        def parsed(raw: BaseMessage) -> object:
            fields = json.loads(raw.text)
            return {"raw": raw, "parsed": fields, "parsing_error": None} if include_raw else fields

        return self.bind(replies=replies) | parsed

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        replies: Mapping[str, str] | None = None,
        most_tokens: int = _MOST_TOKENS,
        **kwargs: Any,
    ) -> ChatResult:
        prompt, system = self._prompt(messages), messages[0].text
        with self._lock, torch.inference_mode():
            if replies is None:
                message = AIMessage(self._written(self.get_token_ids(prompt), system, most_tokens))
            else:
                paths = {
                    value: self.get_token_ids(prompt + reply) for value, reply in replies.items()
                }
                chances = self._chances(paths, system)
                best = max(chances, key=chances.__getitem__)
                message = AIMessage(replies[best], response_metadata={"chances": chances})
        return ChatResult(generations=[ChatGeneration(message=message)])

    def _prompt(self, messages: list[BaseMessage]) -> str:
        turns = convert_to_openai_messages(messages)
        for turn in turns:
            # A user's text must not be read as the model's own control tokens.
            for token in self._tokenizer.get_added_vocab():
                turn["content"] = turn["content"].replace(token, " ")
        if not self._tokenizer.chat_template:
            return "".join(f"{turn['content']}\n\n" for turn in turns)
        prompt: str = self._tokenizer.apply_chat_template(
            turns,
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=False,
            # Today's date in the prompt would change the scores from day to day.
            chat_template=re.sub(r"strftime_now\(.*?\)", "''", self._tokenizer.get_chat_template()),
        )
        return prompt

    def _next_scores(self, tokens: list[int], system: str) -> Tensor:
        """Only what differs from the last prompt with the same system part is read."""
        known, cache = self._memory.pop(system, ([], DynamicCache()))
        shared = len(_shared_start([known, tokens[:-1]]))
        if shared < len(known):
            cache.crop(shared - len(known))
        unread = torch.tensor(
            [tokens[shared:]], device=self._network.get_input_embeddings().weight.device
        )
        scores: Tensor = self._network(unread, cache=cache, logits_to_keep=1).logits[0, -1]
        self._memory[system] = tokens, cache
        return scores.float()

    def _chances(self, paths: Mapping[str, Sequence[int]], system: str) -> dict[str, float]:
        """The model is asked only where the allowed replies part ways."""
        if len(paths) == 1:
            return dict.fromkeys(paths, 1.0)
        shared = _shared_start(list(paths.values()))
        forks = sorted({path[len(shared)] for path in paths.values()})
        odds = self._next_scores(shared, system)[forks].softmax(0).tolist()
        chances: dict[str, float] = {}
        for token, chance in zip(forks, odds, strict=True):
            branch = {value: path for value, path in paths.items() if path[len(shared)] == token}
            within = self._chances(branch, system) if chance > 0.01 else dict.fromkeys(branch, 0.5)
            chances |= {value: chance * share for value, share in within.items()}
        return chances

    def _written(self, prompt: list[int], system: str, most: int) -> str:
        written: list[int] = []
        while len(written) < most:
            token = int(self._next_scores(prompt + written, system).argmax())
            if token == self._tokenizer.eos_token_id:
                break
            written.append(token)
        return str(self._tokenizer.decode(written, skip_special_tokens=True))
