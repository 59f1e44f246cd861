"""Training on labelled netlists, searching netlists for Trojans and scoring that."""

from pathlib import Path
from typing import Any

from assistant.domains.work import Work


class DomainWork(Work[Any]):
    options = frozenset({"liberty"})

    @staticmethod
    def recognises(data: Any) -> bool:
        if str(data).lower().removesuffix(".gz").endswith((".v", ".vg", ".sv")):
            return True
        return data == "demo-netlists" or any(Path(data).glob("*/labels.json"))
