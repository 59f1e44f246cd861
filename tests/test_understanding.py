import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.domains.handwriting.talk import DomainTalk
from assistant.understanding import Reader, Setting
from assistant.understanding.matcher import shared_matcher
from assistant.understanding.mentions import mentions_in
from assistant.understanding.vocabulary import Vocabulary
from benchmarks.understanding import outcomes
from index import Embedder
from knowledgebase import Change

DIGITS, LETTERS = list("0123456789"), list("0123456789ABCDGILOQSabdgq")


def read(reader, *messages, predictions=("4",)):
    setting = Setting(predictions)
    for message in messages:
        queries = reader.read(message, setting).queries
        setting = Setting(predictions, None, tuple(queries))
    return queries


@pytest.mark.parametrize(
    ("messages", "wanted"),
    [
        (["why not a nien?"], [("why_not", "9")]),
        (["why 4 and not 9"], [("why_not", "9")]),
        (["why not 9?", "and eights?"], [("why_not", "8")]),
        (["why?", "what about 7"], [("why_not", "7")]),
        (["How many sevens did you train on?", "ones?"], [("data", "1")]),
        (["it's not a 4, it's a 9"], [("dispute", "9")]),
        (["That's wrong.", "9"], [("dispute", "9")]),
        (["No, that's a 9.", "so why didn't you pick it?"], [("why_not", "9")]),
        (["what is this and how sure are you?"], [("predict", None), ("confidence", None)]),
        (["why not 2 or 9?"], [("why_not", "2"), ("why_not", "9")]),
        (["show me the 3 closest cases"], [("similar", None)]),
        (["why not a cat?"], [("why_not", "cat")]),
        (["What would make it a 9?", "shorter"], [("how_to_change", "9")]),
        (["Who wrote this?"], [("unsupported", None)]),
        (["What is correspondence?"], [("about", None)]),
        (["Thanks."], [("chitchat", None)]),
        *(([question], [(intent, None)]) for intent, question in DomainTalk.examples.items()),
    ],
)
def test_messages_are_read_in_their_conversation(assistant, messages, wanted):
    assert [(q.intent, q.label) for q in read(assistant.talk.reader, *messages)] == wanted


@pytest.mark.parametrize(
    ("messages", "wanted"),
    [
        (["What without the line vote?"], Change(without=("line",))),
        (["what if you drop raw?", "the hull too"], Change(without=("raw", "convex hull"))),
        (["what if you used MCC instead of E_PARS"], Change(metric="MCC")),
        (["what if k were 3?", "and 5?"], Change(k=5)),
        (["what if it were rotated 30 degrees anticlockwise"], Change(turn=-30)),
        (["rotate it 20 degrees", "the other way?"], Change(turn=-20)),
        (["what if the strokes were thicker?"], Change(pen="thicker")),
        (["what if only the explainable flows voted?"], None),
    ],
)
def test_what_ifs_are_read_exactly(assistant, messages, wanted):
    opaque = Change(without=tuple(Vocabulary.of(assistant.kb.model).opaque))
    assert [q.change for q in read(assistant.talk.reader, *messages)] == [wanted or opaque]


@pytest.mark.parametrize(
    ("text", "classes", "wanted"),
    [
        ("is this one a one?", DIGITS, ["1"]),
        ("give me 2 reasons it isn't a zero", DIGITS, ["0"]),
        ("on a scale of 1 to 10, with k=5, top 3", DIGITS, []),
        ("which ones are 7s", DIGITS, ["7"]),
        ("why not a capital O?", LETTERS, ["O"]),
        ("why not a lower-case G", LETTERS, ["g"]),
        ("why a g and not a G or a q", LETTERS, ["g", "G", "q"]),
        ("I think it's a small o", LETTERS, ["O"]),
        ("I drew a thing, is it an I or an a?", LETTERS, ["I", "a"]),
        ("do you confuse I and L?", LETTERS, ["I", "L"]),
        ("why not A?", LETTERS, ["A"]),
        ("why not Square Root or +?", ["square_root", "+"], ["square_root", "+"]),
    ],
)
def test_classes_are_told_from_counts_and_words(text, classes, wanted):
    assert [mention.label for mention in mentions_in(text, classes)] == wanted


def test_letters_are_asked_about_as_digits_are(assistant):
    reader = Reader(shared_matcher(), Vocabulary(LETTERS, [], []), assistant.index)
    (query,) = read(reader, "why not a capital O?", "and a lowercase s?", predictions=("0",))
    assert (query.intent, query.label, query.asked_as) == ("why_not", "S", "s")


@given(st.text(max_size=80) | st.text("0123456789 .-?'kaoIyn=°²٣", max_size=30))
def test_any_text_gets_a_reading(assistant, message):
    assert read(assistant.talk.reader, "what if k were 3", f"a {message}")


def test_most_development_turns_are_right_without_a_language_model(assistant):
    right = [right for right, _, _ in outcomes(assistant.talk.reader, "dev")]
    assert sum(right) / len(right) > 0.9


def test_only_a_doubtful_message_waits_for_its_sentence_vector(monkeypatch):
    matcher, embedded, embed = shared_matcher(), [], Embedder.embed
    monkeypatch.setattr(Embedder, "embed", lambda e, t: embedded.extend(t) or embed(e, t))
    sure, _ = matcher.chances(["how accurate are you?", "the lorry was purple"])
    assert max(sure, key=sure.get) == "performance"
    assert embedded == ["query: the lorry was purple"]
