from dataclasses import replace
from itertools import islice

import pytest

from benchmarks.audit import conversations, faults, likeness, report
from benchmarks.audit.arithmetic import Ballot, wilson
from benchmarks.audit.checking import Status, verdicts
from benchmarks.audit.figures import Figure
from knowledgebase import Intent, vote_facts
from xai_engine.handwriting import edits


@pytest.fixture(scope="module")
def turns(assistant):
    return list(islice(conversations.turns(assistant), 300))


@pytest.fixture(scope="module")
def planted(turns):
    return list(faults.planted(turns))


def test_no_answer_holds_a_false_statement(turns):
    failed = [verdict for turn in turns for verdict in turn.verdicts if verdict.failed]
    assert not failed, "\n".join(report.on_answers(turns))


def test_the_audit_covers_every_kind_of_decision_and_question(turns):
    assert {turn.kind for turn in turns} >= {"right", "wrong", "close", "unfamiliar"}
    assert {query.intent for turn in turns for query in turn.answer.queries} == set(Intent)
    assert sum(turn.is_hostile for turn in turns) >= 20
    statuses = [verdict.status for turn in turns for verdict in turn.verdicts]
    assert statuses.count(Status.TRUE) > 0.8 * len(statuses)


@pytest.mark.parametrize("kind", faults.FAULTS)
def test_planted_faults_are_caught(planted, kind):
    found = [fault.verdict for fault in planted if fault.kind == kind]
    assert [verdict.sentence for verdict in found if not verdict.failed] == []
    assert sum(verdict.status is Status.FALSE for verdict in found) >= 5


def test_a_fault_in_the_product_is_caught(assistant, monkeypatch):
    percent = vote_facts.percent
    monkeypatch.setattr(vote_facts, "percent", lambda share: percent(0.97 * share))
    turns = islice(conversations.turns(assistant), 40)
    assert any(verdict.status is Status.FALSE for turn in turns for verdict in turn.verdicts)


def test_a_sentence_that_cannot_be_checked_fails(turns):
    (verdict,) = verdicts("I am never wrong.", replace(turns[0].scene))
    assert verdict.status is Status.UNKNOWN
    assert verdict.failed


def test_a_changed_picture_must_show_the_change_that_is_named(model, unseen):
    seven = unseen.values[unseen.labels == "7"][0]
    turned = edits.turned(edits.Edited(seven), 45, model.form).pixels
    assert likeness.shows("turning it 45 degrees clockwise", seven, turned)
    assert not likeness.shows("turning it 45 degrees anticlockwise", seven, turned)
    assert not likeness.shows("thickening the strokes", seven, seven)


@pytest.mark.parametrize(
    ("text", "value", "fits"),
    [
        ("87%", 0.874, True),
        ("87%", 0.876, False),
        ("100%", 0.999, False),
        ("0%", 0.001, False),
        ("over 99.9%", 0.9996, True),
        ("0.96", 0.966, False),
    ],
)
def test_a_figure_stands_only_for_values_that_round_to_it(text, value, fits):
    assert Figure(text).fits(value) == fits


def test_the_arithmetic_matches_the_worked_example():
    weights = {"stroke": 1.0, "endpoint": 0.974, "hull": 0.826, "corner": 0.538, "raw": 1.0}
    choices = dict.fromkeys(weights, "4") | {"line": "9", "the rest": "0"}
    ballot = Ballot(choices, weights | {"line": 0.496, "the rest": 0.151})
    assert ballot.ranking == ["4", "9", "0"]
    assert ballot.share("4") == pytest.approx(0.870, abs=5e-4)
    scores = {voter: float(voter != "raw") for voter in choices}
    assert ballot.explainability(scores) == pytest.approx(0.769, abs=5e-4)
    assert wilson(0, 10) == pytest.approx((0, 0.2775), abs=5e-5)
