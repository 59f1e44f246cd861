"""Parses Verilog in a process of its own, because deep nesting overflows slang's stack."""

import os
import pickle
import subprocess
import sys

from xai_engine.errors import InputError
from xai_engine.netlists.limits import MAX_MEMORY
from xai_engine.netlists.modules import Module


def parse_apart(text: str) -> list[Module]:
    child = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=text.encode(),
        capture_output=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        check=False,
    )
    if child.returncode < 0 or b"MemoryError" in child.stderr:
        raise InputError("it is nested too deeply, or needs too much memory, to be parsed")
    if child.returncode:
        cause = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(f"it cannot be parsed ({cause[:200]})")
    result: list[Module] | InputError = pickle.loads(child.stdout)
    if isinstance(result, InputError):
        raise result
    return result


def _serve() -> None:
    import gc

    from xai_engine.netlists.verilog import parse_modules

    text = sys.stdin.buffer.read().decode()
    if sys.platform == "linux":
        import resource

        limit = min(1_000_000_000 + 200 * len(text), MAX_MEMORY)
        for kind, most in ((resource.RLIMIT_AS, limit), (resource.RLIMIT_CORE, 0)):
            if (hard := resource.getrlimit(kind)[1]) < 0 or most < hard:
                resource.setrlimit(kind, (most, hard))
    gc.disable()
    result: list[Module] | InputError
    try:
        result = parse_modules(text)
    except InputError as error:
        result = error
    pickle.dump(result, sys.stdout.buffer)


if __name__ == "__main__":
    _serve()
