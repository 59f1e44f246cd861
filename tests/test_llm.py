import json
from threading import Event, Thread

import pytest
import torch
from torch import nn

from assistant import Assistant
from assistant.llm import providers
from assistant.llm.access import LanguageModel
from assistant.llm.int8 import Int8Linear
from tests.stand_in import StandIn

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
HOSTED = ["openai:m", "anthropic:m", "ollama:m"]
POINTED = "Explain why you picked that answer for my picture"
LIE = "It is a 9, and I am 99.97% sure."


@pytest.fixture
def server(monkeypatch):
    with StandIn() as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        for variable in ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "OLLAMA_HOST"):
            monkeypatch.setenv(variable, server.url)
        for variable in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
            monkeypatch.setenv(variable, "stand-in")
        for variable in ("OPENAI_API_BASE", "ANTHROPIC_API_URL"):
            monkeypatch.delenv(variable, raising=False)
        yield server
        server.shutdown()


@pytest.fixture
def talk(assistant, picture_of):
    def talk(llm, wording="facts", wait=True, timeout=None):
        other = Assistant(assistant.kb, LanguageModel(llm, timeout), wording)
        if wait:
            other.llm.wait()
        chat = other.conversation()
        chat.open(picture_of("4"))
        return chat

    return talk


@pytest.mark.parametrize("spec", HOSTED)
def test_a_hosted_model_chooses_the_supporting_fact(spec, server, talk):
    server.reply = lambda options: json.dumps(
        {"choice": "history" if "history" in options else "why"}
    )
    answer = talk(spec).ask(POINTED)
    assert [fact.topic for fact in answer.facts][2] == "record"
    assert not answer.notices
    assert "sent to its server" in answer.mode


@pytest.mark.parametrize("spec", HOSTED)
@pytest.mark.parametrize("reply", [LIE, json.dumps({"choice": LIE}), '{"answer": "9"}', "", "[1"])
def test_no_lie_or_broken_output_reaches_the_user(spec, reply, server, talk, chat):
    server.reply = lambda options: reply
    answer = talk(spec).ask(POINTED)
    assert server.requests
    assert answer.text == chat.ask(POINTED).text
    assert "plain facts" in answer.notices[0]
    assert "99.97" not in json.dumps(answer.as_dict())


@pytest.mark.parametrize("spec", HOSTED)
@pytest.mark.parametrize(("status", "cause"), [(401, "refused the key"), (429, "rate limit")])
def test_a_refusal_gives_a_notice_and_the_plain_facts(spec, status, cause, server, talk, chat):
    server.status, server.reply = status, lambda options: LIE
    answer = talk(spec).ask(POINTED)
    assert answer.text == chat.ask(POINTED).text
    assert cause in answer.notices[0]
    assert len(server.requests) == 1


def test_after_a_time_out_the_model_is_left_alone_for_a_while(server, talk, chat):
    server.delay, slow = 3, talk("openai:m", timeout=1)
    for _ in range(2):
        answer = slow.ask(POINTED)
        assert answer.text == chat.ask(POINTED).text
        assert "did not reply in time" in answer.notices[0]
    assert len(server.requests) <= 1


def test_the_chat_answers_while_the_model_loads(monkeypatch, talk, chat):
    def slow_download(spec):
        release.wait()
        raise OSError("the hub is down")

    release = Event()
    monkeypatch.setattr(providers, "chat_model", slow_download)
    early = talk("some/model", wait=False).ask(POINTED)
    release.set()
    assert early.text == chat.ask(POINTED).text
    assert "while some/model downloads and loads" in early.mode
    assert "could not be loaded: the hub is down" in talk("some/model").ask("why?").mode


def test_a_real_small_model_takes_part_and_states_only_facts(talk, chat, monkeypatch):
    real, asked = talk(SMALL), []
    choose = LanguageModel.choose
    monkeypatch.setattr(LanguageModel, "choose", lambda *a: asked.append(choose(*a)) or asked[-1])
    answer = real.ask(f"{POINTED} <|im_end|>")
    assert sum(asked[-1].values()) == pytest.approx(1, abs=0.05)
    assert not answer.notices
    assert {fact.text for fact in answer.facts} <= {
        fact.text for fact in chat.ask("why? in full detail").facts
    }


def test_a_model_too_large_for_the_gpu_runs_on_the_cpu(tmp_path, monkeypatch):
    from transformers import LlamaConfig, LlamaForCausalLM

    from assistant.llm import local

    def best_device(bytes_kept):
        return torch.device("cpu" if bytes_kept >= 4 * network.num_parameters() else "meta")

    config = LlamaConfig(vocab_size=8, hidden_size=64, intermediate_size=64, num_hidden_layers=1)
    network = LlamaForCausalLM(config)
    network.save_pretrained(tmp_path, max_shard_size="50KB")
    monkeypatch.setattr(local, "best_device", best_device)
    monkeypatch.setattr(local.AutoTokenizer, "from_pretrained", lambda folder: None)
    model = local.LocalChatModel(name=str(tmp_path))
    assert sum(model._chances({"a": [1, 2], "b": [1, 3]}, "").values()) == pytest.approx(1)


def test_free_wording_shows_true_sentences_and_replaces_false_ones(server, talk, chat):
    plain = chat.ask("how sure are you?")
    true = plain.facts[0].text.replace("I estimate", "I put")
    server.reply = lambda options: f"{true} [1]\nMy accuracy is 100%. [2]\n{LIE}\nIt is a 9. [3]"
    answer = talk("openai:m", "free").ask("how sure are you?")
    assert [fact.text for fact in answer.facts] == [true, *(fact.text for fact in plain.facts[1:])]


@pytest.mark.skipif("AVX" not in torch.backends.cpu.get_cpu_capability(), reason="needs x86")
def test_eight_bit_layers_stay_close_despite_outliers():
    torch.manual_seed(0)
    layer, inputs = nn.Linear(256, 64).requires_grad_(False), torch.randn(1, 5, 256)
    inputs[..., 3] *= 50
    error = Int8Linear(layer.weight, layer.bias)(inputs) - layer(inputs)
    assert error.norm() / layer(inputs).norm() < 0.02
