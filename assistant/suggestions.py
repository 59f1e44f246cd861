"""Questions to offer next."""

from collections.abc import Collection

from knowledgebase import Intent
from knowledgebase.wording import a
from xai_engine.explanation import Explanation

_HOW_MANY = 3
EXAMPLES = {
    Intent.WHY: "Why?",
    Intent.WHY_NOT: "What else did you consider?",
    Intent.MISTAKES: "When do you fail?",
    Intent.CONFIDENCE: "How sure are you?",
    Intent.HOW_TO_CHANGE: "What would change your answer?",
    Intent.SIMILAR: "Which training samples look like it?",
    Intent.WHAT_IF: "What if it were turned 20 degrees?",
    Intent.PERFORMANCE: "How accurate are you?",
    Intent.ABOUT: "How do you work?",
    Intent.IMPORTANCE: "Which properties matter most?",
    Intent.DATA: "What were you trained on?",
    Intent.PREDICT: "What is this?",
}
_WITHOUT_A_SAMPLE = {
    Intent.MISTAKES,
    Intent.PERFORMANCE,
    Intent.ABOUT,
    Intent.IMPORTANCE,
    Intent.DATA,
}


def next_questions(explanation: Explanation | None, asked: Collection[Intent]) -> list[str]:
    """Those not yet asked about this sample come first."""
    questions = {i: q for i, q in EXAMPLES.items() if explanation or i in _WITHOUT_A_SAMPLE}
    if explanation and explanation.candidates[1:]:
        rival = a(explanation.candidates[1].label)
        questions[Intent.WHY_NOT] = f"Why not {rival}?"
        questions[Intent.HOW_TO_CHANGE] = f"What would make it {rival}?"
    return [questions[intent] for intent in sorted(questions, key=asked.__contains__)][:_HOW_MANY]
