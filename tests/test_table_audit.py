from dataclasses import replace
from itertools import islice

import pytest

from benchmarks.audit import report
from benchmarks.audit.checking import Status
from benchmarks.audit.faults import planted
from benchmarks.audit.tables import conversations, setups
from benchmarks.audit.tables.claims import CLAIMS
from benchmarks.audit.tables.examples import Example, repairs
from benchmarks.audit.tables.faults import FAULTS
from benchmarks.audit.tables.rows import File
from benchmarks.audit.tables.scene import Scene
from benchmarks.audit.tables.truth import Truth
from knowledgebase.tables import changes, shap_facts
from tests.tables import loans
from xai_engine.tables.selecting import edited


@pytest.fixture(scope="module")
def own(loan_assistant, loan_folder, tmp_path_factory):
    example = Example("loans.csv", loans(), "outcome", "applicant", ("opened",))
    given = File.read(loan_folder.parent / example.name, example)
    new = loans(60, seed=4).assign(applicant=lambda frame: "N" + frame.applicant)
    uploads = setups.uploads(example, tmp_path_factory.mktemp("uploads"), new, loans()[:4])
    return Truth(setups.Setup("own", example, loan_assistant, given, None, uploads))


@pytest.fixture(scope="module")
def wrapped(tmp_path_factory):
    return Truth(setups.set_up(repairs(120), "logistic", tmp_path_factory.mktemp("wrapped")))


@pytest.fixture(scope="module")
def audited(own, wrapped):
    script = conversations.Script()
    return {truth: list(islice(conversations.turns(truth, script), 22)) for truth in (own, wrapped)}


def failures(truth, question):
    answer = truth.setup.assistant.conversation().ask(question)
    scene = Scene(truth, messages=(question,), exhibits=tuple(answer.exhibits))
    found = conversations.checker(truth).verdicts(answer.text, scene)
    return [verdict.status for verdict in found if verdict.failed]


def test_no_answer_holds_a_false_statement(audited):
    for turns in audited.values():
        statuses = [verdict.status for turn in turns for verdict in turn.verdicts]
        assert set(statuses) <= {Status.TRUE, Status.FIXED}, "\n".join(
            report.on_answers(turns, CLAIMS)
        )
        assert statuses.count(Status.TRUE) > 0.7 * len(statuses)


def test_planted_faults_are_caught(audited):
    found = [
        fault
        for truth, turns in audited.items()
        for fault in planted(turns, 0, FAULTS, conversations.checker(truth))
    ]
    assert [fault for fault in found if not fault.verdict.failed] == []
    assert len({fault.kind for fault in found if fault.verdict.status is Status.FALSE}) >= 5


def test_shap_values_that_are_wrong_in_text_and_chart_alike_are_caught(own, monkeypatch):
    question, right = "Which columns matter most for row 0001?", shap_facts.attributions
    assert failures(own, question) == []
    monkeypatch.setattr(shap_facts, "attributions", lambda *a: (None, -right(*a)[1]))
    assert failures(own, question) == [Status.FALSE]


def test_a_counterfactual_that_changes_a_fixed_column_or_invents_a_value_is_caught(
    own, monkeypatch
):
    question, right = "What would have to change for row 0001?", changes.find_flips
    assert failures(own, question) == []
    example = replace(own.setup.example, fixed=own.columns)
    with monkeypatch.context() as patch:
        patch.setattr(own, "setup", replace(own.setup, example=example))
        assert Status.FALSE in failures(own, question)
    nudge = [("income", "add", 0.001)]
    monkeypatch.setattr(changes, "find_flips", lambda *a: [edited(right(*a)[0], nudge)])
    assert failures(own, question) == [Status.FALSE]


@pytest.mark.parametrize(
    "sentence",
    [
        "Your model got 80 of 108 held-out rows right.",
        "Nothing but “keep” got a vote.",
        "Precedents show what I was taught; they take no part in the vote.",
    ],
)
def test_a_wrapped_model_has_no_votes_and_no_error_rate_without_unseen_rows(wrapped, sentence):
    (verdict,) = conversations.checker(wrapped).verdicts(sentence, Scene(wrapped))
    assert verdict.failed
