"""`python -m tests.crashing OLD NEW OUT`: replaces a model, and is killed at each step in turn."""

import os
import shutil
import signal
import sys
from itertools import count
from pathlib import Path

import index.files  # noqa: F401  (or every child would import it)
from assistant.folders import staged

STEPS = {"os.rename", "os.remove", "os.rmdir", "os.mkdir", "sqlite3.connect"}


def replace_until(last_step, new, target):
    steps = count()

    def die_when_due(event, _):
        if event in STEPS and next(steps) == last_step:
            os.kill(os.getpid(), signal.SIGKILL)

    with staged(target, say=len) as fresh:
        shutil.copytree(new, fresh, dirs_exist_ok=True)
        sys.addaudithook(die_when_due)


if __name__ == "__main__":
    old, new, out = map(Path, sys.argv[1:])
    for step in count():
        (target := out / f"{step:03}" / "model").parent.mkdir(parents=True)
        if old.exists():
            shutil.copytree(old, target)
        if not (child := os.fork()):
            replace_until(step, new, target)
            os._exit(0)
        if (status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) != -signal.SIGKILL:
            sys.exit(status)
