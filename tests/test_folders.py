import errno
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from assistant import Assistant
from assistant.folders import open_folder, staged
from knowledgebase.handwriting.context import explained
from xai_engine import InputError
from xai_engine.handwriting.form import Seen


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def query(folder, sql):
    with closing(sqlite3.connect(folder / "knowledgebase.sqlite")) as database:
        return database.execute(sql).fetchall()


def test_a_moved_folder_explains_as_the_trained_model_did(model, folder, unseen):
    seen = [Seen(unseen.values[0])]
    assert open_folder(folder).model.explain(seen, ["a"]) == model.explain(seen, ["a"])


def test_the_knowledgebase_holds_the_record_and_each_explained_sample(model, folder, unseen):
    name = "x'); DROP TABLE votes; --"
    (sample,) = explained(open_folder(folder), [Seen(unseen.values[0])], [name])
    right = model.voters.panel().accuracy
    assert query(folder, "SELECT count(*) FROM errors") == [(right.total - right.count,)]
    assert query(folder, "SELECT name FROM samples") == [(sample.explanation.sample,)]
    assert dict(query(folder, "SELECT property, vote FROM votes")) == {
        vote.property: vote.vote for vote in sample.explanation.votes
    }


def test_the_manual_names_every_table_and_column(folder):
    manual = (Path(__file__).parents[1] / "docs" / "model-folder.md").read_text()
    sql = (
        "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = "
        "'table'"
    )
    assert [name for row in query(folder, sql) for name in row if f"`{name}`" not in manual] == []


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
def test_a_failed_training_leaves_the_earlier_model_whole(folder, fault):
    def train():
        with staged(folder) as fresh:
            (fresh / "manifest.json").write_text("half")
            raise fault

    before = contents(folder.parent)
    with pytest.raises((KeyboardInterrupt, InputError), match=r"No space left|^$"):
        train()
    assert contents(folder.parent) == before


def test_a_folder_of_other_files_is_never_replaced(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(InputError, match="no tellwhy model"), staged(tmp_path):
        pass
    assert (tmp_path / "thesis.txt").read_text() == "mine"


def test_training_again_keeps_corrections_and_the_users_files(folder, built_folder, unseen):
    kb = open_folder(folder)
    kb.correct(explained(kb, [Seen(unseen.values[0])], ["a"])[0].row, "6")
    (folder / "notes.txt").write_text("mine")
    with staged(folder) as fresh:
        shutil.copytree(built_folder, fresh, dirs_exist_ok=True)
    assert [label for label, _ in open_folder(folder).corrections()] == ["6"]
    assert (folder / "notes.txt").read_text() == "mine"
    assert list(folder.parent.iterdir()) == [folder]


@pytest.mark.parametrize("file", ["manifest.json", "weights.safetensors", "knowledgebase.sqlite"])
def test_a_damaged_model_gets_a_clear_message(folder, file):
    (folder / file).write_bytes((folder / file).read_bytes()[:200])
    with pytest.raises(InputError, match="damaged"):
        open_folder(folder)


def test_a_newer_format_gets_a_clear_message(folder):
    (folder / "manifest.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="upgrade tellwhy"):
        open_folder(folder)


def test_a_damaged_vector_store_is_rebuilt(folder):
    (folder / "vectors" / "chroma.sqlite3").write_bytes(b"junk" * 1000)
    answer = Assistant.load(folder, llm=None).conversation().ask("Is my drawing sent anywhere?")
    assert [fact.id for fact in answer.facts] == ["glossary:privacy"]
    assert (folder / "vectors" / "chroma.sqlite3").read_bytes().startswith(b"SQLite")


def test_another_metric_changes_the_whole_record_and_still_stores(model, folder, picture_of):
    chat = Assistant.load(folder, llm=None, effectiveness="recall").conversation()
    assert chat.open(picture_of("4")).explanation.metric == "recall"
    best = model.voters.panel("recall").effectiveness[:, 4].max()
    assert f"({best:.2f})" in chat.ask("Which properties matter most for fours?").text
    chat.ask("No, that's a 9.")
    assert query(folder, "SELECT label FROM corrections") == [("9",)]
