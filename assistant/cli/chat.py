import sys
import warnings
import webbrowser
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from threading import Event

from filelock import FileLock
from pydantic.warnings import UnsupportedFieldAttributeWarning

from assistant.cli.opening import assistant_for
from assistant.cli.output import json_line, note, result
from assistant.page.allowance import Limits
from assistant.page.door import check_exposure
from assistant.page.server import serving
from assistant.training import train
from xai_engine.cache import cache_folder
from xai_engine.storage import is_model_folder

_DEMOS = {"demo": "a few minutes", "demo-netlists": "under a minute"}


def demo_folder(name: str) -> Path:
    folder = cache_folder() / name
    with FileLock(folder.with_suffix(".lock")):
        if not is_model_folder(folder):
            note(f"Building the demo model in {folder}. This takes {_DEMOS[name]}, once.")
            train(name, folder, verbose=True)
    return folder


def run(options: Namespace) -> int:
    check_exposure(options.host, options.users)  # before the wait for a model
    model = options.model
    if model is None or (model in _DEMOS and not is_model_folder(Path(model))):
        model = demo_folder(model or "demo")
    # FastAPI hides this itself, but not safely beside the thread that loads the language model.
    warnings.simplefilter("ignore", UnsupportedFieldAttributeWarning)
    assistant = assistant_for(model, options)
    note(assistant.llm.mode)
    limits = Limits.usual(options.users is not None, options.rate_limit)
    settings = options.port, options.host, options.users, options.conversations, limits
    with serving(assistant, *settings) as address, suppress(KeyboardInterrupt):
        if options.json:
            json_line({"url": address})
        else:
            result(f"The chat is at {address} (Ctrl+C stops it).")
        if sys.stdout.isatty() and not options.no_browser:
            webbrowser.open(address)
        Event().wait()
    return 0
