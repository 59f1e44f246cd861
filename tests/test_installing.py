import ast
import shlex
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder
from huggingface_hub import constants
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from assistant.cli import main
from index.hub import model_folder
from xai_engine.extras import install_command

ROOT = Path(__file__).parents[1]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text())
PACKAGES = SETTINGS["tool"]["importlinter"]["root_packages"]
EXTRAS = SETTINGS["project"]["optional-dependencies"]
OF_THE_USERS_MODEL = {"lightgbm", "xgboost"}
FILES = [
    path
    for package in PACKAGES
    for path in (ROOT / package).rglob("*")
    if path.is_file() and "__pycache__" not in path.parts
]


def test_the_wheel_holds_every_file_of_the_packages_and_no_other(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert names == {path.relative_to(ROOT).as_posix() for path in FILES}


def imported():
    for path in (path for path in FILES if path.suffix == ".py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (name.name.partition(".")[0] for name in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_only_declared_libraries_are_imported():
    lines = sum(EXTRAS.values(), SETTINGS["project"]["dependencies"])
    declared = {
        canonicalize_name(name)
        for library in map(Requirement, lines)
        for name in (library.name, *library.extras)  # as in dask[distributed]
    }
    owners = packages_distributions()
    foreign = set(imported()) - sys.stdlib_module_names - {*PACKAGES, *OF_THE_USERS_MODEL}
    assert {m for m in foreign if not declared & set(map(canonicalize_name, owners[m]))} == set()


@pytest.mark.parametrize("extra", EXTRAS)
def test_an_extra_is_installed_by_its_own_libraries_and_into_this_python(extra):
    words = shlex.split(install_command(extra))
    assert sys.executable in words
    assert set(map(Requirement, words[-len(EXTRAS[extra]) :])) == set(
        map(Requirement, EXTRAS[extra])
    )


def test_a_missing_extra_names_that_command(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "xai_engine.scheduler", raising=False)
    assert main(["evaluate", "model", "--scheduler", "nowhere"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.endswith(f"the `cluster` extra; install it with: {install_command('cluster')}")


def test_a_hub_timeout_of_years_is_cut_to_what_a_socket_can_wait(monkeypatch, tmp_path):
    monkeypatch.setenv("TELLWHY_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 10**9)
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *a, **k: str(tmp_path))
    assert model_folder("some/model") == tmp_path
    assert 3600 < constants.HF_HUB_ETAG_TIMEOUT < 2**31 / 1000
