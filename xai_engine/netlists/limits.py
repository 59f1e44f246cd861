"""How large a netlist may be. docs/netlists.md states these."""

from xai_engine.errors import InputError

MAX_BYTES = 400_000_000
MAX_COMPRESSION = 200
MAX_CELLS = 1_500_000
MAX_PINS_AND_NETS = 20_000_000
MAX_NAME_CHARACTERS = 400_000_000
MAX_DEPTH = 64
MAX_WIDTH = 65_536
MAX_MACRO = 64
MAX_MEMORY = 8_000_000_000


def at_most(limit: int, amount: int, unit: str) -> None:
    if amount > limit:
        raise InputError(f"it is beyond the limit of {limit:,} {unit}")
