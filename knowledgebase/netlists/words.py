"""How a model of netlists speaks of its gates, classes and voters."""

from knowledgebase.wording import Words, capitalised
from xai_engine.properties import RAW

NORMAL, TROJAN = "normal", "trojan"


def spelled(label: str) -> str:
    return "Trojan" if label == TROJAN else label


def other_than(label: str) -> str:
    return NORMAL if label == TROJAN else TROJAN


GATES = Words(
    sample="gate",
    upload="summary",  # What a voter saw is summed up in words, as there is no picture.
    name=lambda label: f"“{spelled(label)}”",
    a=lambda label: f"a {spelled(label)} gate",
    plural=lambda label: f"{spelled(label)} gates",
    subject=lambda label: f"“{capitalised(label)}”",
    voter=lambda property: "raw measurements" if property == RAW else property,
)
