import sys
import webbrowser
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from threading import Event

from filelock import FileLock

from assistant.cli.output import json_line, note, result
from assistant.folders import staged, write_folder
from assistant.loading import Assistant
from assistant.page.server import serving
from xai_engine.cache import cache_folder
from xai_engine.classifier import PropertyClassifier
from xai_engine.handwriting.datasets import load_dataset
from xai_engine.model import Model
from xai_engine.storage import is_model_folder


def demo_folder() -> Path:
    folder = cache_folder() / "demo"
    with FileLock(cache_folder() / "demo.lock"):
        if not is_model_folder(folder):
            note(f"Building the demo model in {folder}. This takes a few minutes, once.")
            with staged(folder) as fresh:
                write_folder(
                    Model.train(load_dataset("demo"), PropertyClassifier(verbose=True)), fresh
                )
    return folder


def run(options: Namespace) -> int:
    assistant = Assistant.load(
        options.model or demo_folder(),
        options.llm,
        options.wording,
        options.own_properties,
        options.effectiveness,
        wait=False,
    )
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
