"""Results go to standard output; notes and errors go to standard error."""

import json
import re
import sys


def printable(text: object, keep: str = "") -> str:
    """Without the control characters by which a file name could take over a terminal."""
    return re.sub(
        r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]",
        lambda mark: mark[0] if mark[0] in keep else ascii(mark[0])[1:-1],
        str(text),
    )


def result(text: str) -> None:
    print(printable(text, keep="\n"), flush=True)


def json_line(fields: object) -> None:
    print(json.dumps(fields), flush=True)


def note(text: object) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def complain(cause: object) -> None:
    note(f"tellwhy: {cause}")
