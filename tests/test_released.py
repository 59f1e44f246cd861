import json

import pytest

import assistant.batch
from tests.stored import RELEASED, copy_of, query

DOMAINS = sorted(path.name for path in RELEASED.iterdir())


def close_to(recorded):
    """Later releases may add fields, and another processor may round otherwise."""

    class Fields(dict):
        def __eq__(self, found):
            return all(value == found[key] for key, value in self.items())

    match recorded:
        case dict():
            return Fields({key: close_to(value) for key, value in recorded.items()})
        case list():
            return list(map(close_to, recorded))
        case float():
            return pytest.approx(recorded, rel=1e-4, abs=1e-6)
    return recorded


@pytest.mark.parametrize("domain", DOMAINS)
def test_a_released_folder_gives_its_recorded_answers(domain, tmp_path, monkeypatch):
    folder = copy_of(domain, tmp_path / "model")
    monkeypatch.chdir(RELEASED / domain / "samples")
    recorded = json.loads((RELEASED / domain / "answers.json").read_text())
    files = sorted(path.name for path in (RELEASED / domain / "samples").iterdir())
    found = {e.sample: e.model_dump(mode="json") for e in assistant.batch.explain(folder, files)}
    assert close_to(recorded) == [found[answer["sample"]] for answer in recorded]


@pytest.mark.parametrize("domain", DOMAINS)
def test_a_released_folder_keeps_its_record_and_its_correction(domain, tmp_path):
    work = assistant.batch.open_work(folder := copy_of(domain, tmp_path / "model"))
    assert work.export_corrections(tmp_path / "corrections") == 1
    ((errors, total),) = query(folder, "SELECT sum(label != prediction), count(*) FROM held_out")
    assert assistant.batch.evaluate(folder).accuracy == pytest.approx(1 - errors / total)
    assert work.kb.error_rate().total == total
