"""Numbers, classes and lists as words. Rounding never turns "nearly all" into "all"."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from xai_engine.properties import RAW
from xai_engine.rates import Rate

DIGIT_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
ORDINALS = (
    *("first", "second", "third", "fourth", "fifth"),
    *("sixth", "seventh", "eighth", "ninth", "tenth"),
)


def percent(share: float, fine: bool = False) -> str:
    if 0 < share < 0.0005:
        return "under 0.1%"
    if 0.9995 <= share < 1:
        return "over 99.9%"
    decimals = share not in (0, 1) and (fine or share < 0.0095 or share > 0.99)
    return f"{share:.1%}" if decimals else f"{share:.0%}"


def with_interval(rate: Rate) -> str:
    if rate.value is None or rate.interval is None:
        return "not known"
    low, high = (percent(end, fine=True) for end in rate.interval)
    return f"{percent(rate.value, fine=True)}, with a 95% interval of {low} to {high}"


def listed(items: Iterable[str], joint: str = "and") -> str:
    *first, last = items
    if not first:
        return last
    comma = "," if any(" and " in item for item in (*first, last)) else ""
    return f"{', '.join(first)}{comma} {joint} {last}"


def some_of(items: Sequence[str], most: int, noun: str = "other") -> str:
    """A list that stops early and says how many it leaves out."""
    if len(items) <= most + 1:
        return listed(items)
    return listed([*items[:most], amount(len(items) - most, noun)])


def amount(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def ordinal(number: int) -> str:
    if number <= len(ORDINALS):
        return ORDINALS[number - 1]
    ending = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def capitalised(text: str) -> str:
    return text[0].upper() + text[1:]


def _is_digit(label: str) -> bool:
    return len(label) == 1 and label in "0123456789"


def name(label: str) -> str:
    """`4`, `capital O`, `lower-case g`; any other label stands in quotation marks."""
    if _is_digit(label):
        return label
    if len(label) == 1 and label.lower() != label.upper():
        return f"{'capital' if label.isupper() else 'lower-case'} {label}"
    return f"“{label}”"


def subject(label: str) -> str:
    """To open a sentence, where a bare digit would run into the figure that ended the last."""
    return f"The digit {label}" if _is_digit(label) else capitalised(name(label))


def a(label: str) -> str:
    if name(label).startswith("“"):
        return name(label)
    return f"{'an' if label == '8' else 'a'} {name(label)}"


def plural(label: str) -> str:
    if _is_digit(label):
        return "sixes" if label == "6" else f"{DIGIT_WORDS[int(label)]}s"
    return f"{name(label)} samples" if name(label).startswith("“") else f"{name(label)}’s"


@dataclass(frozen=True)
class Words:
    """How one model speaks of its samples, classes and voters."""

    sample: str
    """As in "held-out samples"."""
    upload: str
    """As in "this picture"."""
    name: Callable[[str], str]
    a: Callable[[str], str]
    plural: Callable[[str], str]
    subject: Callable[[str], str]
    voter: Callable[[str], str]
    read: str = "classed"
    misread: str = "misclassified"
    reading: str = "answer for"
    deciding: str = "the vote"
    who: str = "I"
    """Who makes the decisions."""
    decimals: int = 1
    """Of a distance."""

    @property
    def opener(self) -> str:
        """`who`, to open a sentence."""
        return capitalised(self.who)

    @property
    def again(self) -> str:
        """`who`, the second time in a sentence."""
        return "I" if self.who == "I" else "it"

    @property
    def whose(self) -> str:
        return "my" if self.who == "I" else f"{self.who}'s"

    @property
    def samples(self) -> str:
        return f"{self.sample}s"

    def one(self, label: str) -> str:
        """As in "the closest training 4"."""
        return self.name(label) if self is CHARACTERS else f"{self.name(label)} {self.sample}"

    def voters(self, properties: Sequence[str], most: int = 3) -> str:
        return some_of([self.voter(property) for property in properties], most)

    def tallied(self, counts: Mapping[str, int], most: int = 3) -> str:
        """As in "a 9 (3 times) or a 7 (once)"."""
        if sum(counts.values()) == 1:
            return self.a(next(iter(counts)))
        parts = [f"{self.a(label)} ({times(count)})" for label, count in counts.items()]
        if len(parts) > most:
            parts[most:] = [f"something else ({times(sum(list(counts.values())[most:]))})"]
        return listed(parts, "or")


def voter(property: str) -> str:
    return "raw pixels" if property == RAW else property


CHARACTERS = Words(
    "sample", "picture", name, a, plural, subject, voter, "read", "misread", "reading of"
)
