"""Training over an earlier model: when it is killed, and while others use the folder."""

import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from assistant import replacing
from assistant.folders import check_destination, open_folder, staged
from knowledgebase import building
from tests.stored import RELEASED, copy_of, query
from xai_engine import InputError, storage

FILES = {"manifest.json", "weights.safetensors", "cases.safetensors", "knowledgebase.sqlite"}
SIZES = {"digits": 36, "fewer digits": 18}


@pytest.fixture
def old(tmp_path):
    """It holds one correction."""
    (folder := copy_of("handwriting", tmp_path / "old")).joinpath("notes.txt").write_text("mine")
    return folder


@pytest.fixture
def new(old, tmp_path):
    model = open_folder(old).model
    model = replace(model, source="fewer digits", training=model.training[::2])
    ((folder := tmp_path / "new") / "vectors").mkdir(parents=True)
    storage.save_model(model, folder)
    building.build(model, folder / "knowledgebase.sqlite")
    return folder


def of_other_data(folder):
    query(folder, "UPDATE origin SET layout = 'other columns'")


def train(new, target):
    notes = []
    with staged(target, notes.append) as fresh:
        shutil.copytree(new, fresh, dirs_exist_ok=True)
    return notes


def whole(folder):
    """The folder's knowledgebase, having checked that all its parts are one model's."""
    kb = open_folder(folder)
    assert SIZES[kb.model.source] == len(kb.model.training) == sum(kb.sizes.values())
    return kb


def store_a_sample(kb):
    seen = kb.model.read(RELEASED / "handwriting/samples/0.png")
    return kb.keep([seen.pixels.tobytes()], kb.model.explain([seen], ["0.png"]))[0]


def labels(kb):
    return [label for label, _ in kb.corrections()]


@pytest.fixture
def killed_at_each_step(tmp_path, monkeypatch):
    monkeypatch.setattr(replacing, "_SECONDS_TO_LOCK", 0)

    def folders(old, new):
        command = [sys.executable, "-m", "tests.crashing", old, new, out := tmp_path / "out"]
        subprocess.run(command, check=True, cwd=Path(__file__).parents[1])
        return [step / "model" for step in sorted(out.iterdir())]

    return folders


def leftovers(folder):
    found = [*folder.iterdir(), *folder.parent.iterdir()]
    return [path for path in found if path.name[0] == "." and path.is_dir()]


@pytest.mark.parametrize("same_data", [True, False])
def test_a_kill_at_any_step_leaves_one_whole_model_and_the_correction(
    old, new, same_data, killed_at_each_step
):
    if not same_data:
        of_other_data(new)
    sources = []
    for folder in killed_at_each_step(old, new):
        sources.append((kb := whole(folder)).model.source)
        is_apart = not same_data and kb.model.source == "fewer digits"
        assert labels(whole(folder / "earlier-1") if is_apart else kb) == ["7"]
        assert (folder / "notes.txt").read_text() == "mine"
        check_destination(folder)
        assert leftovers(folder) == []
    assert sources == sorted(sources)
    assert sources.count("digits") >= 1
    assert sources.count("fewer digits") >= 8


def test_a_killed_first_training_leaves_a_whole_model_or_no_folder(
    new, tmp_path, killed_at_each_step
):
    first, *_, last = folders = killed_at_each_step(tmp_path / "none", new)
    assert (first.exists(), last.exists()) == (False, True)
    for folder in folders:
        assert not folder.exists() or whole(folder)
        train(new, folder)
        assert leftovers(folder) == []


def test_an_open_model_keeps_its_own_record_and_its_corrections_reach_the_new_one(old, new):
    sample = store_a_sample(kb := whole(old))
    train(new, old)
    assert kb.rows("SELECT sum(training) AS size FROM classes") == [{"size": 36}]
    assert kb.correct(sample, "4")
    assert labels(whole(old)) == ["7", "4"]
    assert whole(old).rows("SELECT sum(training) AS size FROM classes") == [{"size": 18}]


def test_an_open_model_stores_nothing_in_one_of_other_data(old, new):
    sample = store_a_sample(kb := whole(old))
    of_other_data(new)
    (note,) = train(new, old)
    assert str(old / "earlier-1") in note
    assert (kb.correct(sample, "4"), store_a_sample(kb)) == (False, None)
    assert kb.error_rate().total == 6
    assert query(old, "SELECT * FROM samples") == query(old, "SELECT * FROM corrections") == []


def test_a_model_without_corrections_is_not_kept(old, new):
    query(old, "DELETE FROM corrections")
    of_other_data(new)
    assert train(new, old) == []
    assert not (old / "earlier-1").exists()


def test_trainings_readers_and_writers_share_a_folder(old, new, tmp_path):
    kb, other = whole(old), copy_of("handwriting", tmp_path / "other")
    query(other, "DELETE FROM corrections")
    with ThreadPoolExecutor(4) as pool:
        trainings = [pool.submit(train, model, old) for model in [new, other] * 4]
        corrected = 1
        while not all(training.done() for training in trainings):
            corrected += 1
            assert kb.correct(store_a_sample(kb), "4")
            whole(old)
    assert [training.result() for training in trainings] == [[]] * 8
    assert query(old, "SELECT count(*) FROM corrections") == [(corrected,)]
    assert leftovers(old) == []


def test_a_model_replaced_while_it_is_being_opened_is_read_again(old, new, monkeypatch):
    def overtaken(*arguments):
        monkeypatch.undo()
        model = storage.load_model(*arguments)
        train(new, old)
        return model

    monkeypatch.setattr(storage, "load_model", overtaken)
    assert whole(old).model.source == "fewer digits"


def test_a_full_disk_at_the_last_moment_leaves_the_earlier_model(old, new, monkeypatch):
    def fail(*_):
        raise sqlite3.OperationalError("database or disk is full")

    monkeypatch.setattr(replacing, "renew", fail)
    with pytest.raises(InputError, match="no model was written: database or disk is full"):
        train(new, old)
    assert (whole(old).model.source, leftovers(old)) == ("digits", [])


@pytest.mark.parametrize("file", sorted(FILES))
def test_a_damaged_model_can_be_trained_again_as_its_message_says(old, new, file):
    (old / file).write_bytes(damaged := (old / file).read_bytes()[:200])
    with pytest.raises(InputError, match=r"damaged.*train it again"):
        open_folder(old)
    if train(new, old):
        assert (old / "earlier-1" / file).read_bytes() == damaged
    assert labels(whole(old)) == ([] if file.endswith("sqlite") else ["7"])


def test_damage_found_in_use_gets_a_clear_message(old):
    kb = open_folder(old)
    ((page, size),) = query(
        old, "SELECT rootpage, page_size FROM sqlite_schema, pragma_page_size WHERE name = 'flows'"
    )
    with kb.path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"junk" * 100)
    with pytest.raises(InputError, match="knowledgebase is missing or damaged"):
        kb.rows("SELECT * FROM flows")


def test_large_cases_are_mapped_and_outlive_their_file(old, new, monkeypatch):
    read = open_folder(old).model.training.values
    monkeypatch.setattr(storage, "_MOST_READ_WHOLE", 0)
    mapped = open_folder(old).model
    train(new, old)
    assert not mapped.training.values.flags.owndata
    assert (mapped.training.values == read).all()
    assert mapped.voters.panel().accuracy.count == 6
