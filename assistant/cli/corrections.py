from argparse import Namespace
from pathlib import Path

from assistant.cli.output import json_line, result
from assistant.corrections import export_corrections
from assistant.folders import open_folder
from knowledgebase.wording import amount


def run(options: Namespace) -> int:
    count = export_corrections(
        open_folder(options.model, options.own_properties), Path(options.out)
    )
    if options.json:
        json_line({"folder": options.out, "corrections": count})
    else:
        result(f"{options.out}: {amount(count, 'correction')} written.")
    return 0
