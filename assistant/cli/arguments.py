"""The command line's grammar. Nothing slow is imported here."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from typing import Any

from assistant.llm import DEFAULT_LLM

_DATA = (
    "a table, a folder of labelled netlists, of <class>/<image> files or of IDX files, or demo, "
    "demo-netlists, mnist or emnist-<split>"
)


def _port(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 65535):
        raise ArgumentTypeError("a port is a number from 1 to 65535")
    return int(text)


def _count(text: str) -> int:
    if not (text.isdecimal() and int(text) > 0):
        raise ArgumentTypeError("it must be a whole number above 0")
    return int(text)


def _positive(text: str) -> float:
    if not 0 < float(text) <= 10_000:
        raise ArgumentTypeError("it must be above 0, and at most 10000")
    return float(text)


_COLUMNS = {"metavar": "COLUMNS", "action": "append"}
_ARGUMENTS: dict[str, dict[str, Any]] = {
    "model": {"metavar": "MODEL", "help": "a model folder"},
    "model?": {
        "metavar": "MODEL",
        "nargs": "?",
        "help": "a model folder, or demo (the default) or demo-netlists",
    },
    "action": {"choices": ["add", "remove", "list"], "help": "add also sets a new password"},
    "name?": {"metavar": "NAME", "nargs": "?", "help": "the user's name"},
    "data": {"metavar": "DATA", "help": _DATA},
    "data?": {"metavar": "DATA", "nargs": "?", "help": f"{_DATA} (default: held-out samples)"},
    "files": {"metavar": "FILE", "nargs": "+", "help": "pictures, tables or netlists"},
    "questions": {"metavar": "QUESTION", "nargs": "*", "help": "default: read standard input"},
    "--out": {"required": True, "metavar": "FOLDER", "help": "the folder to write"},
    "--family": {"choices": ["mlp", "svm", "cnn", "resnet50"], "type": str.lower},
    "--properties": {
        "default": "all",
        "metavar": "classic|all",
        "help": "or names, with commas between them; for a table, NAME=COLUMN+COLUMN,...",
    },
    "--no-unexplainable": {"action": "store_true", "help": "leave out the raw flow"},
    "--effectiveness": {
        "metavar": "METRIC",
        "help": "what weights the votes, such as E_PARS or F1",
    },
    "--own-properties": {"metavar": "FILE", "help": "run this Python file for its PROPERTIES"},
    "--target": {"metavar": "COLUMN", "help": "the column of a table that holds the class"},
    "--id": {"metavar": "COLUMN", "help": "the column that names the rows"},
    "--ignore": _COLUMNS | {"help": "columns to leave out"},
    "--fixed": _COLUMNS | {"help": "columns that a counterfactual must not change"},
    "--held-out": {"metavar": "FILE", "help": "labelled rows to measure the error rates on"},
    "--wrap": {"metavar": "FILE", "help": "your own trained model; loading it can run code"},
    "--liberty": {"metavar": "FILE", "help": "the Liberty file that defines a netlist's cells"},
    "--export": {"metavar": "FILE", "help": "write the results as CSV (or, for netlists, JSON)"},
    "--epochs": {"type": _positive, "help": "passes over the data (default: by its size)"},
    "--seed": {"type": int, "default": 0, "choices": range(2**31), "metavar": "SEED"},
    "--sample": {
        "metavar": "FILE",
        "action": "append",
        "default": [],
        "help": "a picture, table or netlist to discuss",
    },
    "--llm": {
        "default": DEFAULT_LLM,
        "metavar": "SPEC",
        "help": "provider:model, a model hub name or folder, or none (default: %(default)s)",
    },
    "--wording": {
        "choices": ["facts", "free"],
        "default": "facts",
        "help": "free lets the language model write sentences, each checked against the facts",
    },
    "--report": {"metavar": "FILE", "help": "save the conversation as one HTML file"},
    "--port": {"type": _port, "help": "default: the first free one from 7860"},
    "--host": {"default": "127.0.0.1", "help": "the address to listen on; any other needs --users"},
    "--users": {"metavar": "FILE", "help": "the file of those who may log in"},
    "--conversations": {"metavar": "FOLDER", "help": "where to keep them (default: the cache)"},
    "--rate-limit": {"type": _count, "metavar": "N", "help": "requests a minute for each user"},
    "--scheduler": {"metavar": "ADDRESS", "help": "spread the work over this Dask cluster"},
    "--chroma": {"metavar": "URL", "help": "keep the vector store on this Chroma server"},
    "--no-browser": {"action": "store_true", "help": "do not open the page in a browser"},
    "--json": {"action": "store_true", "help": "print one JSON object per line"},
}
_OPENING = "--effectiveness --own-properties --wrap --liberty"
_COMMANDS = {
    "train": (
        "train a model",
        "data --out --target --id --ignore --fixed --held-out --family --properties "
        f"--no-unexplainable {_OPENING} --epochs --seed --scheduler --json",
    ),
    "explain": (
        "classify and give the rationale",
        f"model files --export {_OPENING} --scheduler --json",
    ),
    "ask": (
        "hold a conversation in the terminal",
        f"model questions --sample --llm --wording --report {_OPENING} --chroma --json",
    ),
    "evaluate": ("score a model", f"model data? {_OPENING} --scheduler --json"),
    "chat": (
        "open the web page",
        "model? --port --host --users --conversations --rate-limit --llm --wording --no-browser "
        f"{_OPENING} --chroma --json",
    ),
    "users": ("say who may log in to the page", "action name? --users --json"),
    "corrections": ("export corrections as training data", f"model --out {_OPENING} --json"),
}


def parse(argv: Sequence[str]) -> Namespace:
    parser = ArgumentParser(
        "tellwhy",
        description="Question a classifier and get answers that are true.",
        suggest_on_error=True,
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (purpose, arguments) in _COMMANDS.items():
        command = commands.add_parser(
            name, help=purpose, description=purpose, suggest_on_error=True
        )
        for argument in arguments.split():
            command.add_argument(argument.removesuffix("?"), **_ARGUMENTS[argument])
    if argv and argv[0] in _COMMANDS:
        # Intermixed, so that options may stand between questions or files.
        return commands.choices[argv[0]].parse_intermixed_args(argv[1:], Namespace(command=argv[0]))
    return parser.parse_args(argv)
