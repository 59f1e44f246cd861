"""The `tellwhy` command. Each subcommand is a module that is imported only when it is run."""

import atexit
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from assistant.cli.arguments import parse
from assistant.cli.output import complain
from xai_engine.errors import InputError


def main(argv: Sequence[str] | None = None) -> int:
    options = parse(sys.argv[1:] if argv is None else argv)
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        return int(import_module(f"assistant.cli.{options.command}").run(options))
    except InputError as error:
        complain(error)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else error)
    except KeyboardInterrupt:
        complain("interrupted")
        return 130
    return 1


def program() -> None:
    # So that uploads and half-written models are also cleared away on being told to stop.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = main()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    # A language model that is still loading in the background must not hold up or crash the exit.
    os._exit(status)
