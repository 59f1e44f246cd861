"""Choosing which facts make an answer, and in which wording."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import dropwhile, takewhile

from assistant.understanding import Style
from knowledgebase import Fact, Finding

type Chooser = Callable[[Sequence[str]], Mapping[str, float] | None]
"""Given kinds of fact, says how likely the question points at each; None if there is no advice."""

KIND_OF_TOPIC = {
    topic: kind
    for kind, topics in {
        "shape": ("shape",),
        "examples": ("precedents", "nearest", "correspondence", "distance"),
        "history": ("record", "errors", "confusions", "lookalikes"),
        "rivals": ("alternatives",),
        "chance": ("chance", "calibration"),
        "explainability": ("explainability", "explainable"),
        "properties": ("properties", "decisive", "shap"),
        "hardest": ("hardest",),
        "easiest": ("easiest",),
        "balance": ("balance",),
        "source": ("source",),
    }.items()
    for topic in topics
}
_WARNINGS = {"unfamiliar", "sample", "case"}
_ALWAYS_SAID = {"help", *_WARNINGS}
_CONVINCED, _MORE_AT_A_TIME = 0.5, 4
NOTHING_NEW = {
    Style.SHORTER: Fact("help:style", "That is as short as I can put it."),
    Style.PLAINER: Fact("help:style", "That is as plain as I can put it."),
    Style.MORE_DETAIL: Fact("help:style", "That is all I have on that."),
}


def is_warning(fact: Fact) -> bool:
    return fact.topic in _WARNINGS


def repeats(fact: Fact, before: Sequence[Fact]) -> bool:
    """Whether the answer has said it already, since it last turned to another sample."""
    turned = max((at for at, other in enumerate(before) if other.topic == "sample"), default=0)
    return any(fact.text == other.text for other in before[turned:])


def _was_said(fact: Fact, said: Collection[str]) -> bool:
    return fact.text in said or fact.plain in said


def composed(
    finding: Finding, style: Style, said: Collection[str], choose: Chooser | None
) -> Iterator[Fact]:
    """The direct answer, and then what supports it. `said` holds the last turn's wordings."""
    yield from takewhile(is_warning, finding.lead)
    direct, *lead = dropwhile(is_warning, finding.lead)
    if style is Style.SHORTER:
        is_shorter_plainly = direct.plain and len(direct.plain) < len(direct.text)
        yield (
            direct.plainly()
            if is_shorter_plainly and set(said) <= {direct.text} and said
            else direct
        )
        yield from filter(is_warning, lead)
        return
    if style is Style.PLAINER:
        yield from (fact.plainly() for fact in (direct, *lead))
        yield from [fact.plainly() for fact in finding.support if fact.plain][
            : min(finding.room, 2)
        ]
        return
    yield direct.plainly() if direct.text in said else direct
    yield from (fact for fact in lead if not _was_said(fact, said) or fact.topic in _ALWAYS_SAID)
    support, detail = (
        [fact for fact in part if not _was_said(fact, said) and fact not in finding.lead]
        for part in (finding.support, finding.detail)
    )
    if style is Style.MORE_DETAIL:
        yield from support + detail
        return
    wanted = _pointed_at(support + detail, choose)
    yield from (wanted + [fact for fact in support if fact not in wanted])[
        : max(finding.room, len(wanted))
    ]


def continued(finding: Finding, said: Collection[str]) -> Iterator[Fact]:
    """For "more detail": what there is to add."""
    every = (*finding.lead, *finding.support, *finding.detail)
    if fresh := [fact for fact in every if not _was_said(fact, said) and not is_warning(fact)]:
        yield from filter(is_warning, finding.lead)
        yield from fresh[:_MORE_AT_A_TIME]


def _pointed_at(facts: Sequence[Fact], choose: Chooser | None) -> list[Fact]:
    kinds = {KIND_OF_TOPIC[f.topic]: f for f in reversed(facts) if f.topic in KIND_OF_TOPIC}
    if choose is None or len(facts) < 2 or not kinds:
        return []
    chances = choose(["none", *reversed(kinds)]) or {}
    return [fact for kind, fact in kinds.items() if chances.get(kind, 0) > _CONVINCED]
