import sys
import webbrowser
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from threading import Event

from filelock import FileLock

from assistant.cli.opening import assistant_for
from assistant.cli.output import json_line, note, result
from assistant.page.server import serving
from assistant.training import train
from xai_engine.cache import cache_folder
from xai_engine.storage import is_model_folder


def demo_folder() -> Path:
    folder = cache_folder() / "demo"
    with FileLock(cache_folder() / "demo.lock"):
        if not is_model_folder(folder):
            note(f"Building the demo model in {folder}. This takes a few minutes, once.")
            train("demo", folder, verbose=True)
    return folder


def run(options: Namespace) -> int:
    assistant = assistant_for(options.model or demo_folder(), options)
    note(assistant.llm.mode)
    with serving(assistant, options.port) as address, suppress(KeyboardInterrupt):
        if options.json:
            json_line({"url": address})
        else:
            result(f"The chat is at {address} (Ctrl+C stops it).")
        if sys.stdout.isatty() and not options.no_browser:
            webbrowser.open(address)
        Event().wait()
    return 0
