"""What each measurement means, in an engineer's words."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files

from xai_engine.netlists.signals import MOST_BITS, MOST_EFFORT


@dataclass(frozen=True)
class Measurement:
    name: str
    title: str
    unit: str
    """One of flag, share, percent, bits and effort, or the plural of what is counted."""
    meaning: str

    def words(self, value: float) -> str:
        match self.unit:
            case "flag":
                return "yes" if value else "no"
            case "share":
                return f"{value:.0%}"
            case "percent":
                return f"{value:.0f} of 100"
            case "effort":
                return "out of reach" if value >= MOST_EFFORT else f"SCOAP {value:,.0f}"
        number = f"{value:,.1f}".removesuffix(".0")
        beyond = " or more" if self.unit == "bits" and value >= MOST_BITS else ""
        return f"{number} {self.unit.removesuffix('s') if number == '1' else self.unit}{beyond}"


_ENTRIES = tomllib.loads(files(__package__).joinpath("measurements.toml").read_text("utf-8"))
MEASUREMENTS = {name: Measurement(name, *entry) for name, entry in _ENTRIES.items()}
