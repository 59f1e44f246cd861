import gzip
import json
import random
import re
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.circuits import by_name, clock, one_cell, rows, settle
from xai_engine.errors import InputError
from xai_engine.netlists.datasets import read_designs
from xai_engine.netlists.liberty import parse_liberty
from xai_engine.netlists.logic import Role
from xai_engine.netlists.reading import parse_netlist, read_netlist

TINY = "module m(a, b, y);\ninput a, b;\noutput y;\nnand U1 (y, a, b);\nendmodule\n"


def module(body, ports="input a, b, output y"):
    return f"module m({ports});\n{body}\nendmodule\n"


def bus(name, value, width):
    return {f"{name}[{bit}]": value >> bit & 1 for bit in range(width)}


def number(circuit, values, name, width):
    return sum(by_name(circuit, values)[f"{name}[{bit}]"] << bit for bit in range(width))


def test_hierarchy_buses_and_names():
    circuit = parse_netlist(r"""`timescale 1ns/1ps
        `define W 2
        module pair #(parameter N = 1) (input [N-1:0] i, output [0:N-1] o);
          not flip [N-1:0] (o, i);
        endmodule
        module top (x, y);
          input [3:0] x; output [3:0] y;
          wire [`W-1:0] \odd.name ; wire loose = x[0];
          pair #(2) low ({x[1], loose}, \odd.name );
          (* keep *) pair #(.N(`W)) high (.o(y[3-:2]), .i(x[3:2]));
          AND2X1 \u/1 (.A(\odd.name [0]), .B(1'b1), .Y(y[0]));
          buf (y[1], \odd.name [1]);
        endmodule""")
    assert circuit.cell_names == [
        *("low/flip[1]", "low/flip[0]", "high/flip[1]", "high/flip[0]", "u/1", "y[1]")
    ]
    assert circuit.cell_lines.tolist() == [4, 4, 4, 4, 11, 12]
    for value in range(16):
        assert number(circuit, settle(circuit, bus("x", value, 4)), "y", 4) == 15 - value


GATES = [
    ("NAND3X1_RS", "A B C", "Y=not (A and B and C)"),
    ("nnd2s3", "DIN1 DIN2", "Q=not (DIN1 and DIN2)"),
    ("hi1s1", "DIN", "Q=not DIN"),
    ("INVX8_S", "IN", "QN=not IN"),
    ("NBUFFX2_HVT", "A", "Y=A"),
    ("NOR2BX1", "AN B", "Y=AN and not B"),
    ("AOI21X1", "IN1 IN2 IN3", "QN=not (IN1 and IN2 or IN3)"),
    ("AOI21_X1", "A B1 B2", "ZN=not (A or B1 and B2)"),
    ("OAI211_X2", "A B C1 C2", "ZN=not (A and B and (C1 or C2))"),
    ("AOI2BB1X1", "A0N A1N B0", "Y=(A0N or A1N) and not B0"),
    ("OA21X1_LVT", "A1 A2 A3", "Y=(A1 or A2) and A3"),
    ("aoi13s1", "DIN1 DIN2 DIN3 DIN4", "Q=not (DIN1 or DIN2 and DIN3 and DIN4)"),
    ("AOI22xp5_ASAP7_75t_R", "A1 A2 B1 B2", "Y=not (A1 and A2 or B1 and B2)"),
    ("sky130_fd_sc_hd__o21bai_1", "A1 A2 B1_N", "Y=not ((A1 or A2) and not B1_N)"),
    ("MUX21X1", "IN1 IN2 S", "Q=IN2 if S else IN1"),
    ("mxi21s3", "DIN1 DIN2 SIN", "Q=not (DIN2 if SIN else DIN1)"),
    ("MUX2X1", "A B S", "Y=not (A if S else B)"),
    ("MUX2_X1", "A B S", "Z=B if S else A"),
    ("MX4X1", "A B C D S0 S1", "Y=[A, B, C, D][S0 + 2 * S1]"),
    ("MX3X1", "A B C S0 S1", "Y=[A, B, C, C][S0 + 2 * S1]"),
    ("HADDX1", "A0 B0", "SO=A0 ^ B0;C1=A0 & B0"),
    ("FADDX1", "A B CI", "S=A ^ B ^ CI;CO=A + B + CI > 1"),
    ("ISOLANDX1", "D ISO", "Q=D and not ISO"),
    ("TIEH", "", "Z=1"),
    ("sky130_fd_sc_hd__conb_1", "", "HI=1;LO=0"),
    ("$_ANDNOT_", "A B", "Y=A and not B"),
    ("$_OAI4_", "A B C D", "Y=not ((A or B) and (C or D))"),
]


@pytest.mark.parametrize(("name", "inputs", "outputs"), GATES)
def test_a_gate_is_known_by_its_name(name, inputs, outputs):
    meant = dict(output.split("=") for output in outputs.split(";"))
    circuit = one_cell(name, inputs.split()[::-1], list(meant))
    for row in rows(inputs.split()):
        found = by_name(circuit, settle(circuit, row))
        assert [found[pin] for pin in meant] == [eval(text, {}, row) for text in meant.values()]


@pytest.mark.parametrize(
    ("name", "inputs", "after"),
    [
        ("SDFFSRX1_RS", "CK D RN SE SI SN", "RN and (not SN or (SI if SE else D))"),
        ("dffles2", "CLK DIN EB", "held if EB else DIN"),
        ("DFFSR", "CLK D R S", "R and (not S or D)"),
        ("sky130_fd_sc_hd__edfxtp_1", "CLK D DE", "D if DE else held"),
        ("$_SDFFE_PN1P_", "C D E R", "not R or (D if E else held)"),
        ("$_SDFFCE_PP0N_", "C D E R", "held if E else D and not R"),
    ],
)
def test_a_flip_flop_is_known_by_its_name(name, inputs, after):
    circuit = one_cell(name, inputs.split(), ["Q"])
    for row in rows([*inputs.split(), "held"]):
        held = {0: row["held"]}
        assert clock(circuit, settle(circuit, row, held), held)[0] == eval(after, {}, row)


LIBERTY = """/* made up */ library (mine) {
  cell ("ODD") { area : 2
    pin (P, R) { direction : input; }
    pin (W) { direction : output; function : "P R' + !P*R"; timing () { values ("1, 2", \\
      "3, 4"); } } }
  cell (NAND2X1) { pin (A, B) { direction : input; } pin (Y) { direction: output; function: "A"; } }
  cell (KEEP) { ff (IQ, IQN) { next_state : "(M&T) | (!M&(G&X | !G&IQ))"; clocked_on : "!K";
      clear : "!Z"; }
    pin (K, X, Z, G) { direction : input; }
    pin (M) { direction : input; nextstate_type : scan_enable; }
    pin (T) { direction : input; nextstate_type : scan_in; }
    pin (N) { direction : output; function : "IQN"; } }
}"""


def test_liberty_gives_functions_and_roles_and_outranks_names():
    cells = parse_liberty(LIBERTY)
    assert one_cell("ODD", ["P", "R"], ["W"], cells).type_of(0).word == "XOR2"
    overruled = one_cell("NAND2X1", ["A", "B"], ["Y"], cells).type_of(0)
    assert overruled.functions[0].table.tolist() == [0, 1, 0, 1]
    held = one_cell("KEEP", list("KXZGMT"), ["N"], cells).type_of(0).storage
    assert held.roles == ("clock", "data", "reset", "enable", "scan-enable", "scan-in")
    assert (held.active_low[:4], held.inverted) == ((True, False, True, False), (True,))


OPERANDS = st.sampled_from(["a", "b", "3'd5", "{a[0], b[2:1]}", "{3{a[1]}}"])
EXPRESSIONS = st.recursive(
    OPERANDS,
    lambda inner: (
        st.tuples(st.just("~"), inner)
        | st.tuples(st.sampled_from("&|^"), inner, inner)
        | st.tuples(st.just("?"), inner, inner, inner)
    ),
    max_leaves=8,
)


def written(tree):
    if isinstance(tree, str):
        return tree
    form = {"~": "(~{})", "?": "({} ? {} : {})"}.get(tree[0], f"({{}} {tree[0]} {{}})")
    return form.format(*map(written, tree[1:]))


def worked_out(tree, a, b):
    if isinstance(tree, str):
        parts = {"{a[0], b[2:1]}": (a & 1) << 2 | b >> 1, "{3{a[1]}}": 7 * (a >> 1 & 1)}
        return ({"a": a, "b": b, "3'd5": 5} | parts)[tree]
    x, y, z = [*(worked_out(one, a, b) for one in tree[1:]), 0, 0][:3]
    return {"~": 7 - x, "&": x & y, "|": x | y, "^": x ^ y, "?": y if x else z}[tree[0]]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(EXPRESSIONS, st.integers(0, 7), st.integers(0, 7))
def test_operators_compute_what_verilog_says(tree, a, b):
    body = f"wire [2:0] w = {written(tree)}; buf u [2:0] (y, w);"
    circuit = parse_netlist(module(body, "input [2:0] a, b, output [2:0] y"))
    values = settle(circuit, bus("a", a, 3) | bus("b", b, 3))
    assert number(circuit, values, "y", 3) == worked_out(tree, a, b)


def test_wide_gates_need_no_table():
    circuit = parse_netlist(module("assign y = ~&a;", "input [39:0] a, output y"))
    assert (circuit.type_of(0).word, circuit.type_of(0).functions[0].rows) == ("NAND40", b"")


def test_library_cells_that_the_file_defines_stay_cells():
    circuit = parse_netlist("""
        module INVX1 (Y, A); output Y; input A; endmodule
        module AOI21X1 (A0, A1, B0, Y); input A0, A1, B0; output Y;
          and (n, A0, A1); nor (Y, n, B0); specify (A0 => Y) = 1; endspecify endmodule
        module NOR2X1 (A, B, Y); input A, B; output Y; endmodule
        module store (c, q, d); input c, d; output reg q; always @(posedge c) q <= d; endmodule
        module top (input a, b, output y);
          INVX1 U1 (n, a); AOI21X1 U2 (n, a, b, d);
          store U3 (b, y, d);
        endmodule""")
    assert circuit.cell_names == ["U1", "U2", "U3"]
    assert [circuit.type_of(cell).word for cell in range(3)] == ["inverter", "AOI21", "flip-flop"]
    assert (circuit.cell_lines.tolist(), circuit.unused_modules) == ([8, 8, 9], [])
    assert circuit.type_of(2).storage.roles == (Role.CLOCK, Role.DATA)


def test_loops_undriven_nets_and_rival_drivers_are_reported():
    circuit = parse_netlist(
        module("""not I1 (p, q); not I2 (q, p); DFFX1 F (.D(f), .CK(a), .Q(f), .QN());
            and A (y, lost, a); assign y = 1'b0; bufif1 (t, a, b), (t, b, a);""")
    )
    assert [[circuit.cell_names[cell] for cell in loop] for loop in circuit.loops] == [["I1", "I2"]]
    assert [circuit.net_names[net] for net in circuit.undriven] == ["lost"]
    assert [circuit.net_names[net] for net in circuit.contested] == ["y"]


def doubling(levels):
    inner = "".join(
        f"module l{n + 1}(input a); l{n} p(a); l{n} q(a); endmodule\n" for n in range(levels)
    )
    return "module l0(input a); not n(x, a); endmodule\n" + inner


REFUSED = [
    ("", "no Verilog module"),
    (module(""), "holds no gates"),
    (module("nand (y, a b);"), "line 2: syntax error"),
    (module("MAGIC u(.A(a));\nAND3X1 v(.A(a), .Y(y));"), r"MAGIC \(line 2.*AND3X1 \(line 3"),
    (module("AND2X1 u(y, a, b);"), "connected by position"),
    (module("wire [1:0] w;\nnot (y, w[2]);"), "line 3: w has no bit 2"),
    (module("assign y = a + b;"), r"line 2: the operator \+ is behavioural"),
    (module("always @* y = a;"), "line 2: an always block .* behavioural"),
    (module("always @(posedge a) y <= y ^ b;"), "behavioural"),
    (module("for (genvar i = 0; 1; i++) not (y, a);"), "line 2: .*'for' is behavioural"),
    (module("m again(a, b, y);"), "contains itself"),
    (module("wire [999999999:0] w;"), "line 2: .*limit of 65,536 bits"),
    (module("not u [999999:0] (y, a);"), "limit of 65,536 bits"),
    (module("assign y = {60000{{60000{a}}}};"), "limit of 65,536 bits"),
    (module("wire [60000:0] p, q;" + "assign p = q;" * 50), "unfold beyond"),
    ("`define A `B `B\n" + TINY, "line 1: a macro must"),
    ("`define A(x) x x\n" + TINY, "line 1: a macro must"),
    (doubling(40), "limit of 1,500,000 cells"),
    (doubling(70), "limit of 64 levels"),
    (module("assign y = " + "(" * 5000 + "a" + ")" * 5000 + ";"), "nested too deeply"),
]


@pytest.mark.parametrize(("text", "cause"), REFUSED, ids=[cause for _, cause in REFUSED])
def test_bad_netlists_are_refused_with_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_netlist(text)


def test_no_other_file_is_read(tmp_path):
    (tmp_path / "other.v").write_text(TINY)
    with pytest.raises(InputError, match="line 1: `include is not followed"):
        parse_netlist(f'`include "{tmp_path / "other.v"}"\n')
    assert len(parse_netlist('// `include "other.v"\n' + TINY)) == 1


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"module a;" * 200_000, "nested too deeply"),
        (gzip.compress(b" " * 20_000_000), "for a gzipped file of this size"),
        (gzip.compress(TINY.encode())[:-12], "damaged"),
        (b"\x89PNG\0\0", "not text"),
    ],
    ids=["crash", "bomb", "cut", "binary"],
)
def test_bad_files_are_refused(tmp_path, data, cause):
    (tmp_path / "bad.v").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        read_netlist(tmp_path / "bad.v")


def test_a_folder_is_read_without_its_broken_designs(tmp_path):
    windows = b"\xef\xbb\xbf// caf\xe9\r\n" + TINY.replace("\n", "\r\n").encode()
    for name, data, label in (("good", windows, "top/U1"), ("mislabelled", windows, "U9")):
        (tmp_path / name).mkdir()
        (tmp_path / name / "netlist.v.gz").write_bytes(gzip.compress(data))
        labels = {"host": "h", "trojan_cells": [label]}
        (tmp_path / name / "labels.json").write_text(json.dumps(labels))
    skipped = []
    (design,) = read_designs(tmp_path, skip=skipped.append)
    assert (design.name, design.host, design.trojan.tolist()) == ("good", "h", [True])
    assert design.circuit.cell_lines.tolist() == [5]
    assert re.search("mislabelled.*no cell U9", *skipped)


COUNTER = """
module step(input [3:0] a, b, output [3:0] s); assign s = a + b; endmodule
module counter(input clk, rst, en, input [3:0] by, output [3:0] shown);
  reg [3:0] count; wire [3:0] next; step adder(count, by, next);
  always @(posedge clk) if (rst) count <= 4'd3; else if (en) count <= next;
  assign shown = ~count;
endmodule"""


@pytest.mark.skipif(not shutil.which("yosys"), reason="Yosys is not installed")
def test_what_yosys_writes_behaves_as_its_source(tmp_path):
    (tmp_path / "counter.v").write_text(COUNTER)
    script = (
        "read_verilog counter.v; synth -top counter; write_verilog 1.v; write_verilog -noexpr 2.v; "
        "flatten; abc -g cmos4; write_verilog -noattr 3.v; write_verilog -noexpr -siminit -sv 4.v"
    )
    subprocess.run(["yosys", "-q", "-p", script], cwd=tmp_path, check=True)
    for form in "1234":
        circuit, chance = read_netlist(tmp_path / f"{form}.v"), random.Random(1)
        held, count = {}, None
        for step in range(40):
            reset, enable, by = step % 17 == 0, chance.randrange(2), chance.randrange(16)
            values = settle(
                circuit, {"clk": 0, "rst": reset, "en": enable} | bus("by", by, 4), held
            )
            assert count is None or number(circuit, values, "shown", 4) == 15 - count
            held, count = clock(circuit, values, held), 3 if reset else (count + by * enable) % 16
