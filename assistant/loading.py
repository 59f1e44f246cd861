"""A model folder, opened for conversation."""

from pathlib import Path
from typing import Literal, Self

from langchain_core.language_models import BaseChatModel

from assistant.conversation import Conversation
from assistant.folders import open_folder
from assistant.llm import DEFAULT_LLM
from assistant.llm.access import LanguageModel
from assistant.llm.checking import Checker
from assistant.understanding import Reader
from assistant.understanding.matcher import shared_matcher
from assistant.understanding.vocabulary import Vocabulary
from index import FactIndex, embedder
from knowledgebase import Knowledgebase
from xai_engine.errors import InputError


class Assistant:
    """One model and one language model, shared by any number of conversations."""

    def __init__(
        self, kb: Knowledgebase, llm: LanguageModel, wording: Literal["facts", "free"] = "facts"
    ) -> None:
        if wording not in {"facts", "free"}:
            raise InputError(f"unknown wording {wording!r}; choose facts or free")
        self.kb, self.llm = kb, llm
        self.index = FactIndex(kb, embedder())
        self.reader = Reader(shared_matcher(), Vocabulary.of(kb.model), self.index)
        self.checker = Checker(kb.model.classes) if wording == "free" else None
        llm.start()

    @classmethod
    def load(
        cls,
        folder: str | Path,
        llm: str | BaseChatModel | None = DEFAULT_LLM,
        wording: Literal["facts", "free"] = "facts",
        own_properties: str | Path | None = None,
        effectiveness: str | None = None,
        wait: bool = True,
    ) -> Self:
        """Without `wait`, answers come from the facts alone until the language model is loaded."""
        assistant = cls(
            open_folder(folder, own_properties, effectiveness), LanguageModel(llm), wording
        )
        if wait:
            assistant.llm.wait()
        return assistant

    def conversation(self) -> Conversation:
        return Conversation(self)
