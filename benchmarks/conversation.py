"""How quickly the chat answers, and what the language model adds to its answers."""

import json
import resource
import time
import tomllib
from argparse import ArgumentParser
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from assistant import Assistant, Conversation
from assistant.composing import KIND_OF_TOPIC
from assistant.llm import DEFAULT_LLM
from assistant.llm.access import LanguageModel
from assistant.llm.local import LocalChatModel
from xai_engine.handwriting.form import Seen

HERE = Path(__file__).parent


def about(assistant: Assistant, prediction: str) -> Conversation:
    """A conversation about a held-out sample with that answer, on which the vote was split."""
    sql = (
        "SELECT id FROM held_out WHERE prediction = ? AND confidence < 0.95 ORDER BY confidence "
        "DESC"
    )
    chat, id = assistant.conversation(), assistant.kb.rows(sql, prediction)[0]["id"]
    chat.show(assistant.talk.sample_of(Seen(assistant.kb.model.values_of(id)), id))
    return chat


def timed(chat: Conversation, message: str) -> tuple[float, float, str]:
    """Seconds to the first sentence and to the whole answer, and the answer."""
    moments = [(answer.seconds, answer.text) for answer in chat.stream(message)]
    return moments[0][0], *moments[-1]


def speed(assistant: Assistant, local: LocalChatModel, talks: list[dict]) -> None:
    turns = [
        timed(chat, turn["text"])
        for talk in talks
        for chat in [about(assistant, talk["prediction"])]
        for turn in talk["turns"]
    ]
    first, whole, texts = zip(*turns, strict=True)
    print(
        f"{len(turns)} turns: first sentence {median(first):.3f} s at the median, "
        f"{max(first):.2f} s at most"
    )
    print(
        f"whole answer {median(whole):.3f} s at the median, {sum(whole) / len(whole):.2f} s on "
        "average"
    )
    tokens = round(sum(map(local.get_num_tokens, texts)) / len(texts))
    started = time.perf_counter()
    written = local.invoke("Explain at length how handwriting is recognised.", most_tokens=tokens)
    free = time.perf_counter() - started
    print(
        f"writing {local.get_num_tokens(written.text)} tokens freely (the mean answer has "
        f"{tokens}): "
        f"{free:.1f} s, {free / (sum(whole) / len(whole)):.0f} times the mean answer"
    )


def endurance(assistant: Assistant) -> None:
    chat = about(assistant, "4")
    questions = ["why?", "why not a 9?", "and a 7?", "when do you fail?", "how sure are you?"]
    seconds = [timed(chat, question)[1] for question in islice(cycle(questions), 200)]
    print(
        f"200 turns: the first 20 take {median(seconds[:20]):.3f} s, the last 20 "
        f"{median(seconds[-20:]):.3f} s"
    )
    print(f"a pasted megabyte is refused in {timed(chat, 'why ' * 250_000)[1]:.4f} s")


def relevance(assistant: Assistant) -> None:
    """Does the answer hold the kind of fact that a question points at?"""
    wishes = tomllib.loads((HERE / "turns" / "pointed.toml").read_text("utf-8"))
    held = [
        kind
        in [KIND_OF_TOPIC.get(fact.topic) for fact in about(assistant, "4").ask(question).facts]
        for kind, questions in wishes.items()
        for question in questions
    ]
    print(
        f"{assistant.llm.name}: {sum(held)} of {len(held)} pointed questions get the fact "
        "wished for"
    )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a model of the ten digits")
    parser.add_argument("--llm", default=DEFAULT_LLM, help="a hub name or folder")
    parser.add_argument("--talks", type=int, default=20, help="conversations of six turns to time")
    options = parser.parse_args()
    plain, started = Assistant.load(options.model, llm=None), time.perf_counter()
    local = LocalChatModel(name=options.llm)
    print(f"loaded in {time.perf_counter() - started:.0f} s")
    assistant = Assistant(plain.kb, LanguageModel(local))
    assistant.llm.wait()
    lines = (HERE / "turns" / "test.jsonl").read_text("utf-8").splitlines()[: options.talks]
    speed(assistant, local, [json.loads(line) for line in lines])
    endurance(assistant)
    relevance(plain)
    relevance(assistant)
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")


if __name__ == "__main__":
    main()
