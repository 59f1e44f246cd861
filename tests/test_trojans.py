from dataclasses import replace
from functools import reduce
from operator import xor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xai_engine.errors import InputError
from xai_engine.evaluation import evaluate
from xai_engine.netlists.classic import FAR, classic_features
from xai_engine.netlists.datasets import read_designs
from xai_engine.netlists.decomposition import Kind, Step, decomposed
from xai_engine.netlists.fitting import fit
from xai_engine.netlists.graph import adjacency
from xai_engine.netlists.lessons import lessons_from
from xai_engine.netlists.logic import Function, columns
from xai_engine.netlists.measurements import MEASUREMENTS
from xai_engine.netlists.measuring import Survey
from xai_engine.netlists.properties import CLASSIC, views
from xai_engine.netlists.reading import parse_netlist
from xai_engine.netlists.record import Outcome, Record
from xai_engine.netlists.surroundings import surroundings
from xai_engine.netlists.synthetic.folders import synthetic_designs, verilog, write_synthetic
from xai_engine.netlists.walks import UNREACHED, bottlenecks, distances
from xai_engine.storage import load_model, save_model

# Four taps make a rare condition, which a flip-flop counts and an XOR lets loose on `sum`.
COUNTED = """
module counted (a, b, c, d, clock, y, z);
  input a, b, c, d, clock; output y, z;
  NAND2X1 left (.A(a), .B(b), .Y(ab));
  NAND2X1 right (.A(c), .B(d), .Y(cd));
  NOR2X1 trigger (.A(ab), .B(cd), .Y(rare));
  XOR2X1 toggle (.A(rare), .B(state), .Y(next));
  DFFX1 counter (.D(next), .CK(clock), .Q(state));
  XOR2X1 adder (.A(a), .B(c), .Y(sum));
  XOR2X1 payload (.A(sum), .B(state), .Y(y));
  OR2X1 other (.A(b), .B(d), .Y(z));
endmodule
"""
AWKWARD = """
module awkward (a, b, c, e, clock, y, z);
  input a, b, c, e, clock; output y, z;
  NAND3X1 ring1 (.A(a), .B(r3), .C(floating), .Y(r1));
  INVX1 ring2 (.A(r1), .Y(r2));
  NOR3X1 ring3 (.A(r2), .B(r1), .C(b), .Y(r3));
  INVX1 spin1 (.A(s2), .Y(s1));
  INVX1 spin2 (.A(s1), .Y(s2));
  TBUFX1 drive1 (.A(r3), .OE(e), .Y(bus));
  TBUFX1 drive2 (.A(c), .OE(s1), .Y(bus));
  ADDFX1 adder (.A(bus), .B(q), .CI(qn), .S(y), .CO(carry));
  AOI22X1 mixed (.A0(carry), .A1(carry), .B0(1'b1), .B1(r2), .Y(d));
  DFFX1 store (.D(d), .CK(clock), .Q(q), .QN(qn));
  AND4X1 tied (.A(1'b0), .B(a), .C(q), .D(bus), .Y(z));
endmodule
"""


@pytest.fixture(scope="module")
def designs():
    return list(synthetic_designs(hosts=10, infected=4, gates=300, seed=1))


@pytest.fixture(scope="module")
def detector(designs):
    return fit(designs, "made up", practice=False)


@pytest.fixture(scope="module")
def classic(designs):
    return fit(designs[4:7], "made up", classic=True)


@pytest.fixture(scope="module")
def unseen():
    return list(synthetic_designs(hosts=2, infected=4, gates=400, seed=2))


def measured(text):
    circuit = parse_netlist(text)
    found = Survey(circuit).measure()
    return {
        cell: {name: column[at] for name, column in found.items()}
        for at, cell in enumerate(circuit.cell_names)
    }


def value_of(operand, pins):
    step, inverted = operand
    if not isinstance(step, Step):
        return pins[step] ^ inverted
    values = [value_of(one, pins) for one in step.operands]
    if step.kind == Kind.MUX:
        return np.where(values[0], values[2], values[1]) ^ inverted
    return (reduce(xor, values) if step.kind == Kind.XOR else np.all(values, axis=0)) ^ inverted


@given(st.integers(0, 5).flatmap(lambda n: st.lists(st.booleans(), min_size=2**n, max_size=2**n)))
def test_any_cell_keeps_its_function_when_taken_apart(table):
    width = len(table).bit_length() - 1
    steps = decomposed(Function.of(width, np.array(table)))
    assert (value_of(steps, columns(width)) == np.array(table)).all()


@settings(deadline=None, max_examples=50)
@given(
    st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7)), min_size=1, max_size=16),
    st.lists(st.integers(0, 4), min_size=8, max_size=8),
)
def test_walks_agree_with_relaxing_every_edge(edges, heights):
    heights, origins = np.array(heights), np.arange(8) < 2
    lowest, nearest = np.where(origins, heights, 99), np.where(origins, 0, 99)
    for tail, head in edges * 8:
        lowest[head] = min(lowest[head], max(lowest[tail], heights[head]))
        nearest[head] = min(nearest[head], nearest[tail] + heights[head] % 2)
    links = adjacency(*np.array(edges).T, 8)
    assert (bottlenecks(links, origins, heights) == np.where(lowest < 99, lowest, UNREACHED)).all()
    assert (distances(links, origins, heights % 2, 99) == nearest).all()


def test_a_trigger_its_counter_and_its_payload_are_tied_to_one_condition():
    cells = measured(COUNTED)
    ties = {
        "part_of_condition": {"left", "right", "trigger"},
        "waits_on_condition": {"toggle", "counter"},
        "takes_condition": {"payload"},
    }
    for tie, expected in ties.items():
        assert {cell for cell, found in cells.items() if found[tie]} == expected
    shared = {"terms": 4, "condition_rarity": 4, "condition_control": 7, "tapped_terms": 1}
    shared |= {"waiting_flip_flops": 1, "outlets": 1, "xor_outlets": 1}
    for cell in set().union(*ties.values()):
        assert {name: cells[cell][name] for name in shared} == shared
    assert cells["adder"]["terms"] == cells["other"]["terms"] == 0
    assert (cells["left"]["rarity"], cells["left"]["observation"]) == (2, 6)
    assert cells["counter"]["rarity_from_inputs"] == 4


def test_drive_strengths_do_not_count():
    assert measured(COUNTED.replace("X1", "X8")) == measured(COUNTED)


def test_loops_are_measured():
    looped = {cell for cell, found in measured(AWKWARD).items() if found["on_loop"]}
    assert looped == {"ring1", "ring2", "ring3", "spin1", "spin2"}


def test_buffers_of_clocks_and_scan_enables_are_no_dead_ends():
    cells = measured("""
        module m (a, clock, scan, y); input a, clock, scan; output y;
          buf clocked (ck, clock); buf scanning (se, scan); not idle (unused, a);
          SDFFX1 store (.D(a), .SI(y), .SE(se), .CK(ck), .Q(y));
        endmodule""")
    assert [cell for cell, found in cells.items() if found["dead_end"]] == ["idle"]


def test_the_classic_features():
    circuit = parse_netlist(COUNTED)
    features, cells = classic_features(circuit)
    rows = np.stack([features[name] for name in CLASSIC], axis=1).tolist()
    found = {circuit.cell_names[cell]: row for cell, row in zip(cells, rows, strict=True)}
    assert found["trigger"] == [4, 1, FAR, 2, 3]
    assert found["payload"] == [2, FAR, 1, 2, 0]


def test_every_measurement_is_explained_and_seen_by_a_flow():
    survey = Survey(parse_netlist(COUNTED))
    made = {*survey.measure(), *surroundings(survey, np.zeros(8)), *CLASSIC}
    seen = {name for view in views(False) + views(True) for name in view.measurements}
    assert made == seen == set(MEASUREMENTS)


def test_the_classic_setup_has_a_flow_for_each_subset(classic):
    sizes = [len(flow.columns) for flow in classic.voters.flows]
    assert np.bincount(sizes).tolist() == [0, 5, 10, 10, 5, 1]
    assert [flow.explainability for flow in classic.voters.flows] == [
        1 - (n - 1) / 4 for n in sizes
    ]


@pytest.mark.parametrize("which", ["detector", "classic"])
def test_renaming_and_shuffling_changes_nothing(which, request, unseen):
    model, random = request.getfixturevalue(which), np.random.default_rng(0)
    for circuit in [parse_netlist(AWKWARD), *(design.circuit for design in unseen[1::2])]:
        before = model.assess(circuit)
        text, names = verilog(circuit, random)
        after = model.assess(shuffled := parse_netlist(text))
        places = {name: at for at, name in enumerate(shuffled.cell_names)}
        same = [places[name] for name in names]
        assert same != sorted(same)
        for part in ("values", "scores", "flagged", "suspicion", "payload"):
            assert np.array_equal(getattr(before, part), getattr(after, part)[same]), part


def test_trojans_are_found_in_unseen_hosts(detector, unseen):
    record = Record.of([detector.outcome(design) for design in unseen])
    assert record.f1 > 0.6
    assert record.top_ten.value > 0.85


def test_the_record_comes_from_flows_that_never_saw_the_host(designs):
    # These labels can be learnt by heart, and in no other way.
    fake = replace(designs[0], trojan=np.arange(len(designs[0].circuit)) % 8 == 0)
    model = fit([fake, *designs[5:8]], "made up", unexplainable=False, practice=False)
    assert model.outcomes[0].found < 0.2 * fake.trojan.sum()
    assert not model.voters.opaque


def test_explanations_say_what_the_assessment_says(detector, unseen):
    circuit = max(unseen, key=lambda design: detector.outcome(design).found).circuit
    found = detector.assess(circuit)
    explained = list(detector.explain(found))
    assert [e.sample for e in explained] == list(circuit.cell_names)
    assert [e.prediction == "trojan" for e in explained] == found.flagged.tolist()
    assert ((found.suspicion > 0.5) == found.flagged).all()
    grouped = [cell for suspect in found.suspects for cell in suspect.trigger + suspect.payload]
    assert sorted(grouped) == np.flatnonzero(found.flagged).tolist()
    labels = dict(zip(detector.training.ids, detector.training.labels, strict=True))
    for neighbour in explained[found.ranking[0]].neighbours:
        design, cell = detector.precedent(neighbour.id, neighbour.label)
        assert labels[f"{design.name}:{cell}"] == neighbour.label


def test_suspects_are_split_into_trigger_and_payload(detector):
    circuit = parse_netlist(COUNTED)
    host = np.isin(circuit.cell_names, ["adder", "other"])
    scores = np.log(np.where(host[:, None, None], [0.9, 0.1], [0.1, 0.9]) * np.ones((1, 8, 1)))
    (suspect,) = replace(detector.assess(circuit), scores=scores).suspects
    assert len(suspect.trigger) == 5
    assert [circuit.cell_names[cell] for cell in suspect.payload] == ["payload"]


@pytest.mark.parametrize("which", ["detector", "classic"])
@pytest.mark.parametrize(
    "cells",
    [
        "buf g (y, a);",
        "DFFX1 g (.D(1'b1), .CK(a), .Q(y));",
        "not g (y, y);",
        "FILL1 f (); buf g (y, a);",
    ],
)
def test_the_smallest_circuits_are_assessed(which, request, cells):
    model = request.getfixturevalue(which)
    circuit = parse_netlist(f"module m (a, y); input a; output y; {cells} endmodule")
    assert np.isfinite((found := model.assess(circuit)).values).all()
    assert len(list(model.explain(found))) == len(circuit)


@pytest.mark.parametrize("which", ["detector", "classic"])
def test_a_saved_model_answers_alike(which, request, unseen, tmp_path):
    model = request.getfixturevalue(which)
    save_model(model, tmp_path)
    loaded, circuit = load_model(tmp_path), unseen[1].circuit
    assert list(loaded.explain(loaded.assess(circuit))) == list(
        model.explain(model.assess(circuit))
    )
    assert loaded.outcomes == model.outcomes
    assert evaluate(loaded).confusion[1][1] == Record.of(model.outcomes).recall.count


def test_one_host_is_not_enough(designs):
    with pytest.raises(InputError, match="two different host circuits"):
        fit(designs[:5], "made up", practice=False)


def test_ties_in_the_ranking_count_against_the_model():
    trojan, flagged = np.arange(20) == 0, np.zeros(20, bool)
    assert Outcome.of("design", "host", trojan, flagged, np.zeros(20)).first_hit == 20


def test_practice_keeps_its_host_and_the_labels_it_had(designs, monkeypatch):
    monkeypatch.setattr("xai_engine.netlists.lessons._PRACTICE_HOSTS", 1)
    lessons = lessons_from(designs[1:2], classic=False)
    own = [one for one in lessons if one.host == designs[1].host and not one.design]
    assert own
    for one in own:
        old, added = np.split(one.trojan, [len(designs[1].trojan)])
        assert (old == designs[1].trojan).all()
        assert set(added) == {True}


def test_the_generator_writes_a_labelled_folder_again_and_again(tmp_path):
    for folder in ("first", "second"):
        write_synthetic(tmp_path / folder, hosts=2, infected=1, gates=100)
    for file in (tmp_path / "first").glob("*/*"):
        assert (
            file.read_bytes() == (tmp_path / "second" / file.parent.name / file.name).read_bytes()
        )
    made = {design.name: design for design in synthetic_designs(hosts=2, infected=1, gates=100)}
    read = read_designs(tmp_path / "first")
    assert {d.name: d.trojan.sum() for d in read} == {n: d.trojan.sum() for n, d in made.items()}
    assert not any(len(d.circuit.undriven) or len(d.circuit.contested) for d in read)


def test_gates_of_a_new_design_do_not_count_as_trained_on(detector, designs):
    (new,) = synthetic_designs(hosts=1, infected=0, gates=300, seed=2)
    assert evaluate(detector, detector.labelled(replace(new, name="new"))).trained_on == 0
    assert evaluate(detector, detector.labelled(designs[1])).trained_on == len(designs[1].circuit)
