import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from assistant.cli import main
from tests.pictures import on_paper

OWN = """
from xai_engine import Property
upper = lambda ink: ink.mask & (ink.grey.cumsum(1) < 3)
PROPERTIES = [Property("upper ink", upper, explainability=1)]
"""


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return (
            status,
            list(map(json.loads, out.splitlines())) if "--json" in arguments else out,
            err,
        )

    return run


@pytest.fixture
def data(digits, tmp_path):
    for label, name in (("0", "ring"), ("1", "bar")):
        (tmp_path / "data" / name).mkdir(parents=True)
        for number, pixels in enumerate(digits.values[digits.labels == label][:20]):
            on_paper(pixels, 60, 10).save(tmp_path / "data" / name / f"{number}.png")
    return tmp_path / "data"


def test_help_needs_nothing_heavy():
    program = [
        sys.executable,
        "-X",
        "importtime",
        Path(sys.executable).with_name("tellwhy"),
        "--help",
    ]
    done = subprocess.run(program, capture_output=True, text=True, check=True)
    assert "explain" in done.stdout
    assert "numpy" not in done.stderr


def test_explain_does_the_other_files_and_names_the_bad_ones(run, folder, picture_of, tmp_path):
    bad = {"empty.png": b"", "cut.png": picture_of("4").read_bytes()[:300], "text\n.png": b"hello"}
    for name, content in bad.items():
        (tmp_path / name).write_bytes(content)
    paths = [str(picture_of("4")), *(str(tmp_path / name) for name in bad), str(picture_of("0"))]
    status, lines, err = run("explain", folder, *paths, "--json")
    assert status == 1
    assert [line["sample"] for line in lines] == paths
    assert [line.get("prediction") for line in lines] == ["4", None, None, None, "0"]
    assert len(err.splitlines()) == 3
    assert all(line["error"] in err for line in lines[1:4])
    assert {"confidence", "explainability", "correspondence", "fdr", "chance_right"} < set(lines[0])


def test_explain_prints_the_rationale_for_each_class_with_a_vote(run, folder, picture_of):
    _, (fields,), _ = run("explain", folder, picture_of("9"), "--json", "--effectiveness", "f1")
    _, text, _ = run("explain", folder, picture_of("9"), "--effectiveness", "f1")
    assert fields["metric"] == "F1"
    assert text.startswith(str(picture_of("9")))
    assert "Winner: 9" in text
    assert (
        text.count("Alternative") + 1 == text.count("False discovery") == len(fields["candidates"])
    )
    assert "Explainability matrix" in text


def test_ask_reads_turns_and_commands_from_standard_input(run, folder, picture_of, monkeypatch):
    turns = f"/open {picture_of('4')}\nwhy not a nine?\n\n/open nowhere.png\nand a 7?\n/new\nwhy?\n"
    monkeypatch.setattr(sys, "stdin", io.StringIO(turns))
    status, lines, err = run("ask", folder, "--llm", "none", "--json")
    assert lines[0]["queries"] == [
        {"intent": "why_not", "label": "9", "rows": [], "filters": [], "edits": []}
    ]
    assert lines[1]["queries"][0]["label"] == "7"
    assert "no picture" in lines[2]["answer"]
    assert (status, len(lines)) == (1, 3)
    assert "nowhere.png: no such file" in err
    assert "no language model" in err


def test_corrections_go_out_as_training_data(run, folder, picture_of, tmp_path):
    asking = ["--sample", picture_of("4"), "--llm", "none", "--report", tmp_path / "talk.html"]
    assert run("ask", folder, "why?", *asking, "No, that's a 9.")[0] == 0
    assert "I have recorded" in (tmp_path / "talk.html").read_text()
    run("corrections", folder, "--out", tmp_path / "more")
    _, (scored,), _ = run("evaluate", folder, tmp_path / "more", "--json")
    assert np.array(scored["confusion"])[9, 4] == scored["samples"] == 1


def test_evaluate_prints_its_tables(run, folder):
    status, text, _ = run("evaluate", folder)
    assert status == 0
    assert all(title in text for title in ("imbalance ratio", "Confusion", "Calibration", "Worst"))


def test_train_with_an_own_property_and_an_unreadable_file(run, data, tmp_path, picture_of):
    (own := tmp_path / "own.py").write_text(OWN)
    (data / "bar" / "broken.png").write_text("no picture")
    out, naming = tmp_path / "new" / "model", ["--own-properties", own]
    options = ["--properties", "stroke", "--family", "svm", "--no-unexplainable", "--epochs", "20"]
    status, _, err = run("train", data, "--out", out, *options, *naming)
    assert status == 0
    assert "broken.png" in err
    _, (fields,), _ = run("explain", out, picture_of("0"), "--json", *naming)
    assert fields["prediction"] == "ring"
    assert [vote["property"] for vote in fields["votes"]] == ["stroke", "upper ink"]
    assert "--own-properties" in run("explain", out, picture_of("0"))[2]


def test_a_single_class_leaves_no_model(run, data, tmp_path):
    (data / "bar").rename(tmp_path / "aside")
    status, _, err = run("train", data, "--out", tmp_path / "model")
    assert (status, len(err.splitlines())) == (1, 1)
    assert "at least two classes" in err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["aside", "data"]
