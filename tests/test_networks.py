import subprocess
import sys

import numpy as np
import pytest
import torch
from threadpoolctl import threadpool_limits

from xai_engine.families import family_named
from xai_engine.families.modules import as_input, weights_of
from xai_engine.families.network import Network
from xai_engine.handwriting import training
from xai_engine.handwriting.catalogue import chosen_properties
from xai_engine.hardware import best_device


@pytest.mark.parametrize("family", ["cnn", "mlp", "svm"])
def test_a_network_of_plain_arrays_answers_as_its_module_does(family):
    torch.manual_seed(0)
    pictures = np.random.default_rng(0).random((20, 2, 28, 28)) < 0.3
    module, inputs = family_named(family)(2, 3, 4), as_input(pictures)
    with torch.no_grad():
        if family == "svm":
            module.fit(inputs, torch.arange(len(inputs)) % 3)
        for parameter in module.parameters():
            parameter.add_(torch.randn_like(parameter), alpha=0.01)
        module(inputs[:5])  # gives the normalisations statistics of their own
        expected = module.eval()(inputs).numpy()
    logits = Network(family, 2, 3, 4, weights_of(module)).logits(pictures)
    assert logits == pytest.approx(expected, rel=1e-4, abs=1e-5 * float(np.abs(expected).max()))


def test_no_bit_of_a_cnns_answer_depends_on_its_batch_or_on_the_threads():
    pictures = np.random.default_rng(0).random((40, 5, 28, 28))
    network = Network("cnn", 5, 47, 24, weights_of(family_named("cnn")(5, 47, 24)))
    with threadpool_limits(1):
        singly = np.concatenate([network.logits(picture[None]) for picture in pictures])
    with threadpool_limits(2):
        assert np.array_equal(network.logits(pictures), singly)


def test_a_picture_is_explained_without_the_slowest_imports(folder, picture_of):
    program = f"""
import sys
from assistant.cli import main
status = main(["explain", {str(folder)!r}, {str(picture_of("4"))!r}])
print(status, {{"torch", "sklearn", "pandas"}} & set(sys.modules))
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert "Winner: 4" in printed
    assert printed.endswith("0 set()\n")


@pytest.mark.parametrize(("free", "chosen"), [(8, "meta"), (6.5, "cpu"), (0, "cpu")])
def test_a_gpu_is_used_only_with_room_for_the_weights_and_the_work(free, chosen, monkeypatch):
    def empty(size, **options):
        if size > free * 2**30:
            raise torch.OutOfMemoryError
        return torch.zeros(size, **options)

    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device("meta"))
    monkeypatch.setattr(torch, "empty", empty)
    assert best_device(6 * 2**30).type == chosen


def test_training_asks_once_for_room_for_all_its_flows(monkeypatch):
    asked = []
    monkeypatch.setattr(training, "best_device", lambda n: asked.append(n) or torch.device("cpu"))
    pixels = np.random.default_rng(0).integers(256, size=(20, 28, 28), dtype=np.uint8)
    properties, plan = chosen_properties("stroke", with_raw=True), training.Plan(1, 4, 4)
    flows = training.train_flows(properties, "mlp", pixels, np.arange(20) % 2, plan, 0)
    stored = sum(array.nbytes for flow in flows for array in flow.network.weights.values())
    assert asked == [pytest.approx(4 * stored, rel=0.01)]
