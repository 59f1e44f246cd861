"""A real Dask cluster and a real Chroma server, both on loopback."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster

from assistant import batch
from assistant.cli import main
from assistant.domains import work_of
from assistant.domains.work import Training
from assistant.folders import open_folder
from index import FactIndex, embedder
from tests.pictures import idx_bytes
from tests.stored import RELEASED, copy_of
from xai_engine import InputError, Property, shards
from xai_engine.handwriting.catalogue import chosen_properties
from xai_engine.handwriting.training import Plan, train_flows
from xai_engine.neighbours import ExactSearch
from xai_engine.netlists.fitting import fit
from xai_engine.netlists.synthetic.folders import synthetic_designs
from xai_engine.spreading import cluster, spread, workers_in_use
from xai_engine.storage import save_model


@pytest.fixture(scope="module")
def workers():
    """They stay in this folder when a test moves to another, and so cannot find its files."""
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    ) as started:
        yield started


@pytest.fixture
def scheduler(workers):
    workers.wait_for_workers(2)
    return workers.scheduler_address


@pytest.fixture
def reserved():
    """A port of ours, on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held


def killing_one_worker(marker):
    client = os.getpid()

    def kill():
        if os.getpid() != client:
            with suppress(FileExistsError):
                marker.touch(exist_ok=False)
                os.kill(os.getpid(), signal.SIGKILL)

    return kill


def test_items_are_taken_lazily_and_shared_values_are_not_unpacked_for_each(scheduler):
    taken = count()
    with cluster(scheduler):
        results = spread(lambda n, shared: (n, os.getpid(), id(shared)), taken, [1, 2])
        first = [next(results) for _ in range(20)]
    assert [number for number, *_ in first] == list(range(20))
    assert next(taken) <= 24
    assert len({pid for _, pid, _ in first}) == 2
    # Once for each worker, and again only if Dask moves the value away and back.
    assert len({tuple(place) for _, *place in first}) < 10


@pytest.mark.parametrize("from_items", [True, False])
def test_bad_input_arrives_after_the_results_before_it(scheduler, from_items):
    def checked(number):
        if number == 3:
            raise InputError("row 3 is bad")
        return number

    found = []
    with cluster(scheduler), pytest.raises(InputError, match="row 3 is bad"):
        found.extend(spread(checked, map(checked if from_items else int, range(9))))
    assert found == [0, 1, 2]


@pytest.mark.parametrize("domain", sorted(path.name for path in RELEASED.iterdir()))
def test_explain_prints_the_same_from_workers(domain, scheduler, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(RELEASED / domain / "samples")
    files = [*sorted(os.listdir()), "missing"] * (20 if domain == "handwriting" else 1)
    command = ["explain", str(copy_of(domain, tmp_path / "model")), *files, "--json"]
    here = main(command), capsys.readouterr().out
    assert (main([*command, "--scheduler", scheduler]), capsys.readouterr().out) == here
    assert here[1].count('"prediction"') >= len(files) / 2


def test_evaluate_gives_the_same_from_batches_and_from_shards(
    scheduler, digits, tmp_path, monkeypatch
):
    known = digits[np.isin(digits.labels, list("047"))][::-1][:1100]
    (tmp_path / "t10k-images-idx3-ubyte").write_bytes(idx_bytes(known.values))
    (tmp_path / "t10k-labels-idx1-ubyte").write_bytes(idx_bytes(known.labels.astype(int)))
    folder = copy_of("handwriting", tmp_path / "model")
    here = batch.evaluate(folder, tmp_path)
    assert (here.samples, len(here.worst_mistakes)) == (1100, round(1100 * (1 - here.accuracy)))
    assert batch.evaluate(folder, tmp_path, scheduler) == here
    monkeypatch.setattr(shards, "SHARD_BYTES", 10_000)
    assert batch.evaluate(folder, tmp_path, scheduler) == here


def test_a_caller_of_explain_is_not_on_the_cluster(scheduler, tmp_path):
    picture = RELEASED / "handwriting/samples/4.png"
    outcomes = batch.explain(copy_of("handwriting", tmp_path / "model"), [picture] * 2, scheduler)
    assert (next(outcomes).prediction, workers_in_use()) == ("4", None)
    outcomes.close()


def test_shards_stay_exact_among_ties_and_when_a_worker_is_killed(scheduler, tmp_path, monkeypatch):
    random = np.random.default_rng(0)
    rows, queries = (random.integers(3, size=(n, 4), dtype=np.uint8) for n in (503, 9))
    asked = [(1, None), (150, None), (600, None), (7, np.arange(503) > 499)]
    whole, sharded = ExactSearch(rows), shards.Search(rows)
    kill = killing_one_worker(marker := tmp_path / "killed")
    monkeypatch.setattr(shards, "SHARD_BYTES", 400)
    with cluster(scheduler):
        for k, among in asked:
            assert np.array_equal(
                sharded.nearest(queries, k, among), whole.nearest(queries, k, among)
            )
            list(spread(lambda _: kill(), [1]))
    assert marker.exists()


def test_flows_learn_the_same_bits_on_workers_of_which_one_is_killed(scheduler, digits, tmp_path):
    kill = killing_one_worker(marker := tmp_path / "killed")
    fatal = Property("fatal", lambda ink: kill() or ink.mask, "the ink", explainability=1)
    properties, some = [fatal, *chosen_properties(["stroke"], with_raw=True)], digits[::50]

    def weights():
        plan = Plan(rounds=2, batch=8, width=16)
        flows = train_flows(properties, "cnn", some.values, some.labels.astype(int), plan, 3)
        return [{k: array.tobytes() for k, array in f.network.weights.items()} for f in flows]

    with cluster(scheduler):
        there = weights()
    assert marker.exists()
    assert there == weights()


def table_model():
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 3)), columns=["a", "b", "c"])
    return work_of("tables").train(rows.assign(y=rows.a * rows.b > 0), Training(target="y")).model


def netlist_model():
    return fit(list(synthetic_designs(2, 1, 100)), "test", practice=False)


@pytest.mark.parametrize("trained", [table_model, netlist_model])
def test_other_kinds_of_model_come_out_the_same_from_workers(trained, scheduler, tmp_path):
    def files():
        save_model(trained(), tmp_path)
        return {path.name: path.read_bytes() for path in tmp_path.iterdir()}

    with cluster(scheduler):
        there = files()
    assert there == files()


@pytest.mark.parametrize("listens", [False, True])
def test_an_unreachable_scheduler_gets_one_line(listens, reserved, tmp_path, capsys, monkeypatch):
    if listens:
        reserved.listen()
    monkeypatch.setattr("xai_engine.scheduler._SECONDS_TO_CONNECT", 0.2)
    address = "tcp://{}:{}".format(*reserved.getsockname())
    assert main(["train", "demo", "--out", str(tmp_path / "model"), "--scheduler", address]) == 1
    assert capsys.readouterr().err == f"tellwhy: {address}: no Dask scheduler answers there\n"
    assert list(tmp_path.iterdir()) == []


def test_the_vector_store_can_be_a_server_and_outlasts_its_loss(reserved, tmp_path, caplog):
    kb = open_folder(folder := copy_of("handwriting", tmp_path / "model"))
    url = f"http://127.0.0.1:{(port := reserved.getsockname()[1])}"
    with pytest.raises(InputError, match=f"{url}: no Chroma server .*refused"):
        FactIndex(kb, embedder(), server=url)
    reserved.close()

    def found(index):
        return [fact.id for fact in index.search("Is my drawing sent anywhere?")]

    chroma = [Path(sys.executable).with_name("chroma"), "run", "--host", "127.0.0.1"]
    command = [*chroma, "--port", str(port), "--path", tmp_path / "server"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            for _ in range(600):
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            assert found(index := FactIndex(kb, embedder(), server=url)) == ["glossary:privacy"]
            assert not (folder / "vectors").exists()
        finally:
            server.kill()
    assert found(index) == ["glossary:privacy"]
    assert "the Chroma server was lost" in caplog.text
