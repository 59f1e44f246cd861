"""What a model's voters, hosts and measurements are called in a message."""

import re
from collections.abc import Mapping

from knowledgebase.netlists.words import GATES
from xai_engine.netlists.model import NetlistModel

HOST = "that host"
"""What the matcher is given in place of any host."""
_ALSO_CALLED = {
    "fan_in": ("many inputs",),
    "fan_out": ("many loads", "many gates"),
    "control": ("controllable", "control"),
    "observation": ("observable", "observe"),
    "rarity": ("toggle", "toggles", "switch", "switching", "signal probability"),
    "off_scan": ("scan", "scanned"),
}


class Spellings:
    """Names in lower case, with what each stands for. Spaces and hyphens are alike."""

    def __init__(self, meanings: Mapping[str, str]) -> None:
        self._order = sorted(meanings, key=len, reverse=True)
        self.meanings = meanings
        spellings = (re.sub(r"\\[ -]", "[ -]?", re.escape(name)) for name in self._order)
        self._pattern = re.compile("|".join(rf"(?<![\w+])({one})(?![\w+])" for one in spellings))

    def named_in(self, text: str) -> tuple[str, ...]:
        found = (self._order[(m.lastindex or 1) - 1] for m in self._pattern.finditer(text))
        return tuple(dict.fromkeys(self.meanings[name] for name in found))

    def replaced(self, text: str, by: str) -> str:
        return self._pattern.sub(by, text)


class Names:
    def __init__(self, model: NetlistModel) -> None:
        voters = {
            alias.lower(): property.name
            for property in (flow.property for flow in model.voters.flows)
            for alias in (GATES.voter(property.name), property.name, *property.aliases)
        }
        hosts = {name.lower(): d.host for d in model.designs for name in (d.name, d.host)}
        measurements = {
            title: m.name
            for m in model.measurements
            if m.unit != "flag"
            for title in (m.title.lower(), *_ALSO_CALLED.get(m.name, ()))
        }
        self.voters, self.hosts, self.measurements = map(Spellings, (voters, hosts, measurements))
        self.reserved = hosts.keys() | voters.keys()
        self.words = {"fanin", "fanout", *re.findall(r"\w+", " ".join([*voters, *measurements]))}
        """Those that are no typos."""

    def struck_out(self, text: str) -> str:
        return self.voters.replaced(self.measurements.replaced(text.replace(HOST, ""), ""), "")
