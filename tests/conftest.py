import shutil

import pytest
from hypothesis import settings

from assistant import Assistant, train
from assistant.folders import staged, write_folder
from tests.pictures import on_paper
from tests.tables import loans
from xai_engine.handwriting.catalogue import chosen_properties
from xai_engine.handwriting.datasets import load_dataset
from xai_engine.handwriting.fitting import fit_model
from xai_engine.handwriting.voters import Recipe
from xai_engine.samples import Dataset

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

PROPERTIES = [
    "stroke",
    "endpoint",
    "enclosed region",
    "convex hull",
    "line",
    "openings",
    "envelope",
]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Two processes share the files out, so that only one of them trains the model of digits."""
    slow = {item.path for item in items if {"digits", "model"} <= set(item.fixturenames)}
    for item in items:
        item.add_marker(pytest.mark.xdist_group("digits" if item.path in slow else "others"))


@pytest.fixture(scope="session")
def digits():
    return load_dataset("demo").train


@pytest.fixture(scope="session")
def unseen(digits):
    """Digits that the test model was neither trained nor measured on."""
    return digits[1::3]


@pytest.fixture(scope="session")
def model(digits):
    """Good enough to read clean digits, and wrong often enough to have mistakes to talk about."""
    properties = chosen_properties(PROPERTIES, with_raw=True)
    return fit_model(Dataset("test digits", digits[::3]), properties, Recipe(epochs=10))


@pytest.fixture(scope="session")
def built_folder(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("built") / "model"
    with staged(folder) as fresh:
        write_folder(model, fresh)
    return folder


@pytest.fixture
def folder(built_folder, tmp_path):
    """A model folder that the test may change."""
    return shutil.copytree(built_folder, tmp_path / "model")


@pytest.fixture(scope="session")
def assistant(built_folder, tmp_path_factory):
    copy = shutil.copytree(built_folder, tmp_path_factory.mktemp("shared") / "model")
    return Assistant.load(copy, llm=None)


@pytest.fixture(scope="session")
def picture_of(model, unseen, tmp_path_factory):
    """Gives the path of a picture, dark on light, of a digit that the model reads rightly."""
    folder = tmp_path_factory.mktemp("pictures")

    def picture(label):
        if not (path := folder / f"{label}.png").exists():
            candidates = unseen.values[unseen.labels == label][:20]
            shares = model.voters.shares(candidates)[:, int(label)]
            on_paper(candidates[shares.argmax()]).save(path)
        return path

    return picture


@pytest.fixture
def chat(assistant, picture_of):
    """A conversation about a 4."""
    conversation = assistant.conversation()
    assert conversation.open(picture_of("4")).explanation.prediction == "4"
    return conversation


@pytest.fixture(scope="session")
def loan_folder(tmp_path_factory):
    """A model of `tests.tables.loans`."""
    folder = tmp_path_factory.mktemp("loans")
    loans().to_csv(folder / "loans.csv", index=False)
    train(folder / "loans.csv", folder / "model", target="outcome")
    return folder / "model"


@pytest.fixture(scope="session")
def loan_assistant(loan_folder):
    return Assistant.load(loan_folder, llm=None)
