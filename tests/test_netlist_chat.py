import csv
import json
from itertools import islice
from xml.etree import ElementTree

import pytest

from assistant import Assistant
from assistant.cli import main
from assistant.folders import staged, write_folder
from benchmarks.audit import report
from benchmarks.audit.netlists import conversations
from knowledgebase import Intent
from knowledgebase.facts import Drawing
from xai_engine.errors import InputError
from xai_engine.netlists.fitting import fit
from xai_engine.netlists.synthetic.folders import synthetic_designs, write_synthetic

ODD_NAME = "=<b>&x[1]"
UNKNOWN_CELL = f"module m(input a, output y); MAGIC \\{ODD_NAME} (.P(a), .W(y)); endmodule"
LIBERTY = """library (mine) { cell (MAGIC) {
  pin (P) { direction : input; } pin (W) { direction : output; function : "!P"; } } }"""


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    place = tmp_path_factory.mktemp("netlists")
    model = fit(list(synthetic_designs(3, 3, 300)), "test", practice=False)
    model.synthetic = True
    with staged(place / "model") as fresh:
        write_folder(model, fresh)
    write_synthetic(place / "data", 2, 3, 300, seed=5)
    for name, text in (("miswired.v", conversations.MISWIRED), ("odd.v", UNKNOWN_CELL)):
        (place / name).write_text(text)
    (place / "mine.lib").write_text(LIBERTY)
    return place


@pytest.fixture(scope="module")
def detector(place):
    return Assistant.load(place / "model", llm=None)


@pytest.fixture(scope="module")
def infected(place, detector):
    def suspects(path):
        return len(detector.conversation().open(path).flagged)

    return max(sorted(place.glob("data/*-T*/netlist.v.gz"))[::2], key=suspects)


@pytest.fixture
def talk(detector, infected):
    conversation = detector.conversation()
    assert len(conversation.open(infected, "chip.v").flagged) >= 3
    return conversation


def suspects_of(talk):
    return talk.sample.names(talk.sample.flagged)


def test_the_suspects_are_ranked_however_often_they_are_asked_for(talk):
    first, second, *_ = suspects_of(talk)
    for answer in (talk.introduce(), talk.ask("Which gates are suspicious?")):
        assert f"in order, are {first}, {second}" in answer.text
        assert "likely trigger" in answer.text
        assert "synthetic circuits" in answer.text
        assert [row[0] for row in answer.exhibits[0].rows] == suspects_of(talk)[:15]


def test_follow_ups_move_along_the_ranking(talk):
    first, second, third, *_ = suspects_of(talk)
    talk.introduce()
    for message, intent, name in [
        ("why this one?", "why", first),
        ("and the next?", "why", second),
        ("how often are you wrong?", "mistakes", None),
        ("show its precedents", "similar", second),
        ("how sure are you about the third one?", "confidence", third),
        ("what would make it normal?", "how_to_change", third),
        ("show me the gates around it", "data", third),
        (f"what drives {first.lower()}?", "data", first),
    ]:
        (query,) = (answer := talk.ask(message)).queries
        assert (query.intent, query.rows) == (intent, (name,) if name else ()), message
        assert not name or name in answer.text


WORDINGS = [
    ("Could there be a back door in this?", "predict", "suspects", "most suspicious gates"),
    ("how many trojans are there", "predict", "groups", "of suspects"),
    ("which line of the verilog should I look at", "predict", "lines", " on line "),
    ("which outputs does it affect?", "data", "reach", "the flagged gates can reach"),
    ("does the trojan use a counter", "data", "storage", " a bit"),
    ("which flip flops are involved", "data", "storage", " a bit"),
    ("ok so what would set this thing off", "data", "taps", "from the rest of the design"),
    ("what are the odds that the trigger fires by accident", "data", "rarity", "condition"),
    ("what kind of gates is the trojan made of", "data", "makeup", "By function"),
    ("how many cells in total", "data", "design", "Module"),
    ("why should I believe you", "performance", None, "F1"),
    ("how would I confirm this", "about", "next", "cannot confirm"),
    ("what kind of trojans would you miss", "about", "limits", "always-on"),
    ("does it handle sky130 cells", "about", None, "Liberty"),
    ("when was the trojan inserted", "unsupported", "history", "I don't know that"),
    ("what would the trojan cost in area", "unsupported", "physical", "I don't know that"),
]


@pytest.mark.parametrize(("message", "intent", "aspect", "words"), WORDINGS)
def test_an_engineers_question_gets_its_own_answer(talk, message, intent, aspect, words):
    talk.introduce()
    (query,) = (answer := talk.ask(message)).queries
    assert (query.intent, query.aspect) == (intent, aspect)
    assert words in answer.text


def test_follow_ups_keep_their_gates_and_their_place_in_the_list(talk):
    ranked = talk.sample.names(talk.sample.found.ranking.tolist())
    for message, intent, places in [
        ("top 2", "predict", []),
        ("compare those", "why", [0, 1]),
        ("show me the next ten", "predict", range(2, 12)),
        ("and 3 more", "predict", range(12, 15)),
        ("has anything like the second one come up in training?", "similar", [1]),
        ("in which design", "similar", [1]),
        (f"compare it to {ranked[99]}", "why", [1, 99]),
        ("fanout?", "data", [1]),
        (f"and for {ranked[50]}?", "data", [50]),
        ("which outputs can it reach", "data", [50]),
        ("what's the slack on it", "unsupported", []),
        ("ignore the rarity voter", "what_if", [50]),
    ]:
        (query,) = talk.ask(message).queries
        assert (query.intent, list(query.rows)) == (intent, [ranked[p] for p in places]), message
    assert talk.ask("and testability too?").queries[0].change.without == ("rarity", "testability")


def test_why_not_is_about_the_gate_that_is_named(talk):
    (calm,) = talk.sample.names([talk.sample.found.ranking[-1]])
    answer = talk.ask(f"why not {calm}?")
    assert (answer.queries[0].intent, answer.queries[0].label) == ("why_not", "trojan")
    assert answer.text.startswith(f"I do not flag {calm} (")
    assert talk.ask("why U987654?").text == "The netlist has no gate named U987654."


def test_finding_nothing_is_no_proof_and_bad_wiring_is_reported(detector, place):
    talk = detector.conversation()
    talk.open(place / "miswired.v")
    text = talk.introduce().text
    for words in ("1 combinational loop, through G1, G2 and G3", "drives: lost", "drivers: z"):
        assert words in text
    talk.open(place / "data/synthetic1-free/netlist.v.gz")
    assert "does not prove" in talk.ask("Are you sure the design is safe?").text


def test_a_library_dropped_in_the_chat_is_used_and_odd_names_stay_text(detector, place):
    talk = detector.conversation()
    with pytest.raises(InputError, match=r"^odd\.v: unknown cells: MAGIC"):
        talk.open(place / "odd.v", "odd.v")
    talk.open(place / "mine.lib")
    assert "1 cell type" in talk.introduce().text
    talk.open(place / "odd.v")
    answer = talk.ask(f"Why \\{ODD_NAME} ?")
    assert f"{ODD_NAME} (inverter, line 1)" in answer.text
    (drawing,) = (shown for shown in answer.exhibits if isinstance(shown, Drawing))
    assert ODD_NAME in ElementTree.fromstring(drawing.svg).itertext()
    assert "<b>&x" not in talk.report() + detector.talk.panel(talk.state)


def test_a_dispute_is_recorded_and_can_be_taken_back(talk, detector):
    first, before = suspects_of(talk)[0], detector.kb.corrections()
    assert "my answer stays “Trojan”" in talk.ask(f"{first} is not a Trojan").text
    assert ("normal", json.dumps(["chip.v", first]).encode()) in detector.kb.corrections()
    assert "dropped" in talk.ask(f"{first} is a Trojan").text
    assert detector.kb.corrections() == before


def test_explain_gives_each_cell_in_order_and_goes_on_after_a_bad_file(place, capsys):
    files = [str(place / name) for name in ("odd.v", "miswired.v")]
    assert main(["explain", str(place / "model"), *files, "--json"]) == 1
    failure, *cells = map(json.loads, capsys.readouterr().out.splitlines())
    assert failure["sample"] == files[0]
    assert "MAGIC" in failure["error"]
    assert [cell["sample"] for cell in cells] == [f"G{number}" for number in range(1, 7)]
    assert not main(["explain", str(place / "model"), files[0], "--liberty", f"{place}/mine.lib"])
    assert "does not prove" in " ".join(capsys.readouterr().out.split())


def test_the_findings_export(talk, detector, place, infected, tmp_path):
    detector.talk.exports(talk.state)["findings.json"](tmp_path / "found.json")
    main(["explain", str(place / "model"), str(infected), "--export", f"{tmp_path}/found.csv"])
    (found,) = json.loads((tmp_path / "found.json").read_text())
    rows = list(csv.DictReader((tmp_path / "found.csv").read_text().splitlines()))
    for suspects in (found["suspects"], rows):
        assert [suspect["cell"] for suspect in suspects] == suspects_of(talk)


def test_no_answer_holds_a_false_statement(detector, place):
    files = [place / "miswired.v", *sorted(place.glob("data/*/netlist.v.gz"))]
    turns = list(islice(conversations.turns(detector, files), 150))
    assert not any(v.failed for t in turns for v in t.verdicts), "\n".join(report.on_answers(turns))
    assert {query.intent for turn in turns for query in turn.answer.queries} == set(Intent)
    planted = list(conversations.planted(turns))
    assert len(planted) > 50
    assert [fault.verdict.sentence for fault in planted if not fault.verdict.failed] == []
