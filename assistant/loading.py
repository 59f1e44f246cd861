"""A model folder, opened for conversation."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from assistant.conversation import Conversation
from assistant.domains import talk_of
from assistant.folders import open_folder
from assistant.llm import DEFAULT_LLM
from assistant.llm.access import LanguageModel
from assistant.llm.checking import Checker
from index import FactIndex, embedder
from knowledgebase import Knowledgebase
from xai_engine.errors import InputError

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel


class Assistant:
    """One model and one language model, shared by any number of conversations."""

    def __init__(
        self,
        kb: Knowledgebase,
        llm: LanguageModel,
        wording: Literal["facts", "free"] = "facts",
        liberty: str | Path | None = None,
        chroma: str | None = None,
    ) -> None:
        if wording not in {"facts", "free"}:
            raise InputError(f"unknown wording {wording!r}; choose facts or free")
        self.kb, self.llm = kb, llm
        self.index = FactIndex(kb, embedder(), chroma)
        self.talk = talk_of(kb.model.domain)(kb, self.index, liberty)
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
        wrap: object = None,
        liberty: str | Path | None = None,
        chroma: str | None = None,
    ) -> Self:
        """Without `wait`, answers come from the facts alone until the language model is loaded."""
        kb = open_folder(folder, own_properties, effectiveness, wrap)
        assistant = cls(kb, LanguageModel(llm), wording, liberty, chroma)
        if wait:
            assistant.llm.wait()
        return assistant

    def beside(self, folder: Path) -> Self:
        """Another model with the same language model. Nothing of it goes to a Chroma server."""
        wording: Literal["facts", "free"] = "free" if self.checker else "facts"
        return type(self)(open_folder(folder), self.llm, wording, self.talk.liberty)

    def conversation(self, reported: bool = True) -> Conversation:
        """Without `reported`, it keeps no turns for `report`."""
        return Conversation(self, reported)
