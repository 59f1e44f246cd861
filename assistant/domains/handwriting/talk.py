"""A conversation about pictures."""

from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar, cast

from assistant.domains.talk import ABOUT_THE_MODEL, State, Talk
from assistant.understanding import Reader, Reading, Setting
from assistant.understanding.chances import Adviser
from assistant.understanding.matcher import shared_matcher
from assistant.understanding.vocabulary import Vocabulary
from assistant.views import html
from index import FactIndex
from knowledgebase import Finding, Intent, Knowledgebase, Query
from knowledgebase.handwriting.context import PictureContext, Sample, explained
from knowledgebase.handwriting.questions import look_up
from knowledgebase.questions import Context
from knowledgebase.wording import a
from xai_engine.handwriting.form import Seen
from xai_engine.handwriting.model import HandwritingModel


class DomainTalk(Talk[Sample]):
    welcome = (
        "Attach a picture of one handwritten character, draw one, or click an example. Then ask "
        "why."
    )
    placeholder = "Ask a question, or attach a picture"
    examples: ClassVar = {
        Intent.WHY: "Why?",
        Intent.WHY_NOT: "What else did you consider?",
        Intent.MISTAKES: ABOUT_THE_MODEL[Intent.MISTAKES],
        Intent.CONFIDENCE: "How sure are you?",
        Intent.HOW_TO_CHANGE: "What would change your answer?",
        Intent.SIMILAR: "Which training samples look like it?",
        Intent.WHAT_IF: "What if it were turned 20 degrees?",
        **ABOUT_THE_MODEL,
        Intent.PREDICT: "What is this?",
    }

    def __init__(
        self, kb: Knowledgebase, index: FactIndex, liberty: str | Path | None = None
    ) -> None:
        super().__init__(kb, index, liberty)
        self.model = cast(HandwritingModel, kb.model)
        self.reader = Reader(shared_matcher(), Vocabulary.of(kb.model), index)

    def open(self, path: Path, name: str, state: State[Sample]) -> Sample:
        return self.sample_of(self.model.read(path), name)

    def sample_of(self, seen: Seen, name: str) -> Sample:
        """For a picture that is already in the model's form."""
        return explained(self.kb, [seen], [name])[0]

    def read(self, message: str, state: State[Sample], adviser: Adviser | None) -> Reading:
        predictions = tuple(sample.explanation.prediction for sample in state.samples)
        return self.reader.read(message, Setting(predictions, state.focus, state.previous), adviser)

    def look_up(self, context: Context[Sample], query: Query) -> Finding:
        return look_up(PictureContext(**vars(context)), query)

    def questions(self, state: State[Sample]) -> Mapping[Intent, str]:
        if state.sample is None:
            return ABOUT_THE_MODEL
        if not (rivals := state.sample.explanation.candidates[1:]):
            return self.examples
        return {
            **self.examples,
            Intent.WHY_NOT: f"Why not {a(rivals[0].label)}?",
            Intent.HOW_TO_CHANGE: f"What would make it {a(rivals[0].label)}?",
        }

    def thumbnail(self, upload: Sample) -> str:
        return html.part("handwriting", "upload", upload)

    def panel(self, state: State[Sample]) -> str:
        if state.sample is None:
            return html.part("handwriting", "no_sample")
        return html.part("handwriting", "panel", self.model, state.sample)
