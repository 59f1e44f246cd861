import csv
import json
import shutil

import joblib
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

from assistant import Assistant, train
from assistant.cli import main
from knowledgebase import Query
from knowledgebase.wording import percent
from tests.tables import loans
from xai_engine import InputError


@pytest.fixture
def chat(loan_assistant):
    return loan_assistant.conversation()


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = main([*map(str, arguments), "--json"])
        out, err = capsys.readouterr()
        return status, [json.loads(line) for line in out.splitlines()], err

    return run


def pipeline(classifier, frame):
    encoder = make_column_transformer(
        (StandardScaler(), ["income", "debt"]), (OneHotEncoder(), ["owns home"])
    )
    return make_pipeline(encoder, classifier).fit(
        frame[["income", "debt", "owns home"]], frame.outcome
    )


def test_a_row_carries_over_and_a_what_if_is_really_run(chat, loan_assistant):
    model, frame = loan_assistant.kb.model, loans()
    (e,) = model.explain(model.table[model.table.ids == "0007"])
    assert f"I predict “{e.prediction}” because" in chat.ask("Why the prediction for 0007?").text
    answer = chat.ask("What if her income were 20 lower?")
    assert [(q.rows, q.edits) for q in answer.queries] == [(("0007",), (("income", "add", -20),))]
    assert f"lowered by 20 (from {frame.income[7]:g} to {frame.income[7] - 20:g})" in answer.text
    chat.ask("When do you fail?")
    assert chat.ask("What if her debt were 5 higher?").queries[0].rows == ("0007",)
    chat.ask("How accurate are you overall?")
    answer = chat.ask("What would have to change? Keep debt fixed.")
    assert "row 0007" in answer.text
    assert "debt from" not in answer.text + chat.ask("What would have to change for 0009?").text


def test_a_group_comes_with_its_count_and_an_empty_one_is_called_empty(chat):
    frame = loans()
    count = ((frame.age > 75) & (frame.region == "NA")).sum()
    text = chat.ask("How accurate are you where age is over 75 and region is NA?").text
    assert f"the {count} rows where age is over 75 and region is “NA”" in text
    assert "to go by, that is rough" in text
    assert "group is empty" in chat.ask("How many have an age over 200?").text
    assert "could not match" in chat.ask("How accurate are you for shoe size over 9?").text


def test_the_planted_weak_spot_is_found_and_confirmed(chat):
    (spot, *_) = (f for f in chat.ask("When do you fail?").facts if f.topic == "conditions")
    assert spot.values["filters"] == (("region", "==", "north"),)


def test_one_figure_is_the_same_in_the_answer_the_panel_and_the_command(
    chat, loan_assistant, loan_folder, run, tmp_path
):
    loans(1, seed=5).to_csv(path := tmp_path / "one.csv", index=False)
    _, (line,), _ = run("explain", loan_folder, path)
    chat.open(path)
    text, panel = chat.ask("How sure are you?").text, loan_assistant.talk.panel(chat.state)
    for figure in map(percent, (line["confidence"], line["chance_right"])):
        assert figure in text
        assert f"<dd>{figure}</dd>" in panel


def test_new_rows_may_be_reordered_or_unseen_and_a_bad_one_spoils_no_other(
    loan_folder, run, tmp_path
):
    frame = loans(4, seed=1).astype(str)
    frame.to_csv(clean := tmp_path / "clean.csv", index=False)
    frame.loc[1, "region"], frame.loc[2, "debt"] = "moon", "lots"
    frame.iloc[:, ::-1].rename(columns=str.upper).to_csv(
        odd := tmp_path / "odd.csv", sep=";", index=False
    )
    (_, wanted, _), (status, lines, err) = (run("explain", loan_folder, f) for f in (clean, odd))
    assert [line["sample"] for line in lines] == ["0000", "0001", "0002", "0003"]
    assert [lines[0], lines[3]] == [wanted[0], wanted[3]]
    assert lines[1]["unfamiliar"]
    assert '"lots" is not a number' in lines[2]["error"]
    assert status
    assert "odd.csv" in err
    frame.drop(columns="debt").to_csv(odd, index=False)
    assert 'column "debt" is missing' in run("explain", loan_folder, odd)[2]


def test_an_export_keeps_ids_and_text_and_overwrites_no_input(loan_folder, run, tmp_path):
    (frame := loans(12, seed=2)).to_csv(path := tmp_path / "new.csv", index=False)
    out = tmp_path / "out.csv"
    assert run("explain", loan_folder, path, "--export", out)[0] == 0
    rows = list(csv.DictReader(out.read_text("utf-8").splitlines()))
    assert [row["applicant"] for row in rows] == frame.applicant.tolist()
    assert {row["region"] for row in rows} == {"north", "south", "NA", "'=east"}
    before = path.read_bytes()
    assert run("explain", loan_folder, path, "--export", path)[0]
    assert path.read_bytes() == before


def test_a_correction_is_one_conversations_own_and_exports_as_a_row(loan_folder, run, tmp_path):
    folder = shutil.copytree(loan_folder, tmp_path / "model")
    assistant = Assistant.load(folder, llm=None)
    with assistant.kb.stored() as database:
        database.execute("DELETE FROM corrections")
    chat, model = assistant.conversation(), assistant.kb.model
    answer = model.classes[model.answers[model.row_of["0003"]]]
    (other,) = set(model.classes) - {answer}
    assert "have recorded" in chat.ask(f"No, 0003 is wrong, it should be {other}.").text
    assistant.conversation().ask(f"My mistake, 0003 should be {answer} after all.")
    assert run("corrections", folder, "--out", tmp_path)[1][0]["corrections"] == 1
    (row,) = pd.read_csv(tmp_path / "corrections.csv").itertuples()
    assert (row.income, row.outcome) == (loans().income[3], other)


def answer(chat, intent, **fields):
    return chat.answer_to(Query(intent=intent, **fields))


def test_a_missing_cell_is_called_missing_and_no_sum_changes_it(chat):
    row = loans().query("age.isna()").applicant.iloc[0]
    assert "age = missing" in answer(chat, "data", rows=(row,)).text
    what_if = answer(chat, "what_if", rows=(row,), edits=(("age", "add", 5),))
    assert "age raised by 5 (which leaves it missing)" in what_if.text


@pytest.mark.parametrize(
    ("edit", "refusal"),
    [
        (("opened", "multiply", 2), "holds dates"),
        (("owns home", "add", 1), "holds categories"),
        (("opened", "add", 1e9), "too large"),
    ],
)
def test_a_change_that_makes_no_sense_is_refused(chat, edit, refusal):
    assert refusal in answer(chat, "what_if", rows=("0001",), edits=(edit,)).text


def test_no_row_is_announced_and_then_passed_over(chat):
    for message in ("Why the predictions for 0001 and 0002?", "Shorter"):
        assert chat.ask(message).text.count("I predict") == 2
    for row in ("0001", "0002", "0003", "0004"):
        assert "Its label is" in answer(chat, "performance", rows=(row,)).text


def test_a_training_row_in_a_file_is_no_test(chat, loan_assistant, tmp_path):
    frame = loans()
    taught = frame[frame.applicant.isin(loan_assistant.kb.model.training.ids)]
    taught[:3].to_csv(path := tmp_path / "again.csv", index=False)
    chat.open(path)
    assert "no test" in answer(chat, "performance", rows=(taught.applicant.iloc[0],)).text


def test_equal_rows_keep_their_own_labels_and_shares_count_the_gaps(tmp_path):
    frame = pd.DataFrame({"hue": ["red", "red", "blue", None] * 10, "kind": [*"abab"] * 10})
    train(frame, tmp_path / "m", target="kind", wrap=(theirs := lambda rows: ["a"] * len(rows)))
    chat = Assistant.load(tmp_path / "m", llm=None, wrap=theirs).conversation()
    similar = answer(chat, "similar", rows=(0,))
    assert "row 0 and 19 just like it" in similar.text
    assert all(frame.kind[int(id)] == label[0] for id, label, *_ in similar.exhibits[1].rows)
    assert "“red” for 20 (50%)" in answer(chat, "data", columns=("hue",)).text


@pytest.fixture(scope="module")
def wrapped(tmp_path_factory):
    folder, frame = tmp_path_factory.mktemp("wrapped"), loans(300)
    theirs = pipeline(LogisticRegression(), frame)
    joblib.dump(theirs, folder / "theirs.joblib")
    loans(200, seed=3).to_csv(folder / "test.csv", index=False)
    train(frame, folder / "model", target="outcome", id="applicant", wrap=theirs)
    return folder, theirs


def test_a_wrapped_model_gives_its_own_answers_and_no_votes(wrapped, run):
    folder, theirs = wrapped
    _, lines, _ = run(
        "explain", folder / "model", folder / "test.csv", "--wrap", folder / "theirs.joblib"
    )
    frame = loans(200, seed=3)
    assert [line["prediction"] for line in lines] == theirs.predict(frame).tolist()
    assert [line["confidence"] for line in lines] == pytest.approx(
        theirs.predict_proba(frame).max(1)
    )
    assert {(str(line["votes"]), line["fdr"], line["chance_right"]) for line in lines} == {
        ("[]", None, None)
    }
    assert "--wrap" in run("explain", folder / "model", folder / "test.csv")[2]
    with pytest.raises(InputError, match="answers differently"):
        Assistant.load(folder / "model", llm=None, wrap=pipeline(LogisticRegression(), frame))


def test_a_wrapped_models_errors_are_not_known_until_unseen_rows_are_given(wrapped, tmp_path):
    folder, theirs = wrapped
    chat = Assistant.load(folder / "model", llm=None, wrap=theirs).conversation()
    for question in ("Why 0004?", "Why not?", "How sure are you?", "Which columns matter most?"):
        assert "vote" not in chat.ask(question).text
    assert "not known" in chat.ask("How accurate is the model?").text
    loans(300).to_csv(seen := tmp_path / "seen.csv", index=False)
    chat.open(seen)
    assert "not known" in chat.ask("How accurate is the model?").text
    chat.open(folder / "test.csv")
    right = (theirs.predict(frame := loans(200, seed=3)) == frame.outcome).sum()
    assert f"Your model got {right} of 200" in chat.ask("How accurate is the model?").text
    chat.open(seen)
    for question in ("How accurate is the model?", "Why 0004?"):
        assert "have no labelled rows" not in chat.ask(question).text
    chat.ask("Which rows are like 0004?")
    assert "vote" not in chat.ask("In plain words").text


def test_a_model_without_probabilities_is_explained_and_changed(tmp_path):
    frame, unseen = loans(300), loans(200, seed=3)
    theirs = pipeline(LinearSVC(), frame)
    train(frame, tmp_path / "m", target="outcome", wrap=theirs, held_out=unseen, id="applicant")
    chat = Assistant.load(tmp_path / "m", llm=None, wrap=theirs).conversation()
    assert (
        f"{(theirs.predict(unseen) == unseen.outcome).sum()} of 200"
        in chat.ask("How accurate are you?").text
    )
    assert "no probabilities" in chat.ask("How sure are you about 0004?").text
    flip = next(f for f in chat.ask("What would have to change?").facts if f.topic == "change")
    edits = {
        k: ["no", "yes"][v] if k == "owns home" else v for k, v in flip.values["edits"].items()
    }
    assert theirs.predict(frame[4:5].assign(**edits)) != theirs.predict(frame[4:5])


def test_training_points_out_an_id_and_a_leak(run, tmp_path):
    frame = loans(100)[["applicant", "income", "outcome"]]
    frame.assign(sent=frame.outcome.str[:2]).to_csv(path := tmp_path / "t.csv", index=False)
    status, _, err = run("train", path, "--target", "Outcome", "--out", tmp_path / "m")
    assert status == 0
    assert '"applicant"' in err
    assert '"sent" gives the target away' in err
    assert "outcome" in run("train", path, "--out", tmp_path / "m")[2]
