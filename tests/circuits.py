"""A plain simulator, for checking what was read against what was meant."""

from itertools import product

from xai_engine.netlists.reading import parse_netlist


def settle(circuit, inputs, held=None):
    """The value of every net, from the inputs by name and what each flip-flop holds."""
    values = {0: 0, 1: 1} | {n: inputs[circuit.net_names[n]] for n in circuit.primary_inputs}
    waiting = list(range(len(circuit)))
    while waiting:
        left = []
        for cell in waiting:
            kind, nets = circuit.type_of(cell), circuit.inputs_of(cell)
            if kind.storage:
                outputs = [(held or {}).get(cell, 0) ^ low for low in kind.storage.inverted]
            elif all(net in values for net in nets):
                outputs = [apply(one, [values[net] for net in nets]) for one in kind.functions]
            else:
                left.append(cell)
                continue
            values.update(zip(circuit.outputs_of(cell), outputs, strict=True))
        assert len(left) < len(waiting), "a loop or an undriven net"
        waiting = left
    return values


def apply(function, bits):
    if not function.rows:
        plain = {"and": all(bits), "or": any(bits), "xor": sum(bits) % 2}[function.plain]
        return int(plain) ^ function.inverted
    return int(function.table[sum(int(bit) << place for place, bit in enumerate(bits))])


def clock(circuit, values, held):
    return {
        cell: apply(
            circuit.type_of(cell).storage.next_state,
            [*(values[net] for net in circuit.inputs_of(cell)), held.get(cell, 0)],
        )
        for cell in circuit.sequential.nonzero()[0]
    }


def by_name(circuit, values):
    return {circuit.net_names[net]: value for net, value in values.items()}


def one_cell(name, inputs, outputs, liberty=None):
    pins = ", ".join(f".{pin}({pin})" for pin in inputs + outputs)
    ports = [f"input {pin}" for pin in inputs] + [f"output {pin}" for pin in outputs]
    return parse_netlist(f"module m({', '.join(ports)}); \\{name} U1({pins}); endmodule", liberty)


def rows(pins):
    return [dict(zip(pins, bits, strict=True)) for bits in product((0, 1), repeat=len(pins))]
