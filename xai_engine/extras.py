"""Optional parts, and how to get one that is missing."""

import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import requires
from importlib.util import find_spec

from xai_engine.errors import InputError


def install_command(extra: str) -> str:
    """It names the extra's own libraries: on PyPI, `tellwhy[extra]` would not be this project."""
    marked = re.compile(rf"(.+?)\s*;\s*extra == ['\"]{re.escape(extra)}['\"]")
    libraries = [found[1] for line in requires("tellwhy") or () if (found := marked.match(line))]
    if find_spec("pip"):
        return shlex.join([sys.executable, "-m", "pip", "install", *libraries])
    return shlex.join(["uv", "pip", "install", "--python", sys.executable, *libraries])


@contextmanager
def needing(extra: str, purpose: str) -> Iterator[None]:
    """Turns a failed import into a line that says how to install the extra."""
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"{purpose} needs the `{extra}` extra; install it with: {install_command(extra)}"
        ) from error
