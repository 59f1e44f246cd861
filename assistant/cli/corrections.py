from argparse import Namespace
from pathlib import Path

from assistant.cli.opening import work_for
from assistant.cli.output import json_line, result
from knowledgebase.wording import amount


def run(options: Namespace) -> int:
    count = work_for(options).export_corrections(Path(options.out))
    if options.json:
        json_line({"folder": options.out, "corrections": count})
    else:
        result(f"{options.out}: {amount(count, 'correction')} written.")
    return 0
