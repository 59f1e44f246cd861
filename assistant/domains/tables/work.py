from pathlib import Path
from typing import Any

from assistant.domains.work import Work
from xai_engine.tables.formats import is_table


class DomainWork(Work[Any]):
    @staticmethod
    def recognises(data: Any) -> bool:
        return not isinstance(data, str | Path) or (is_table(data) and not Path(data).is_dir())
