import io
import shlex
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from rich.console import Console
from rich.live import Live
from rich.text import Text

from assistant.answers import Answer
from assistant.cli.opening import assistant_for
from assistant.cli.output import complain, json_line, note, printable, result
from assistant.loading import Assistant
from assistant.views import terminal
from knowledgebase import Picture
from xai_engine.errors import InputError

_COMMANDS = (
    "/open FILE brings in a file, /new starts over, /save FILE writes a report, /export FILE "
    "writes "
    "the predictions or findings, /quit ends."
)


def _typed() -> Iterator[str]:
    with suppress(ImportError):
        import readline  # noqa: F401  (gives input() editing and history)
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            yield input("\n> ")
    print()


def _path(text: str) -> Path:
    """As typed, or as a terminal quotes a file that is dropped on it."""
    with suppress(ValueError, OSError):
        if not Path(text).exists() and len(words := shlex.split(text)) == 1:
            text = words[0]
    return Path(text).expanduser() if text.startswith("~/") else Path(text)


class _Talk:
    def __init__(self, assistant: Assistant, as_json: bool, live: bool) -> None:
        self._assistant, self._as_json = assistant, as_json
        self._console = Console(width=min(Console().width, 100)) if live else None
        self.conversation, self.failed, self._mode = assistant.conversation(), False, ""

    def say_mode(self) -> None:
        if self._mode != (mode := self._assistant.llm.mode):
            self._mode = mode
            note(mode)

    def command(self, name: str, argument: str) -> None:
        try:
            if name == "/new":
                self.conversation = self._assistant.conversation()
            elif name == "/help" or not argument:
                note(_COMMANDS)
            elif name == "/open":
                self.open(_path(argument))
            elif name == "/export":
                self.export(_path(argument))
            else:
                self.save(_path(argument))
        except InputError as error:
            self.failed = True
            complain(error)

    def open(self, path: str | Path) -> None:
        sample = self.conversation.open(path)
        if self._console:
            if seen := getattr(sample, "seen", None):
                self._console.print(terminal.drawn([Picture("what I saw", seen.pixels)]))
            self._show(iter([self.conversation.introduce()]))

    def save(self, path: Path) -> None:
        try:
            if path.is_file() and path.suffix.lower() not in {".html", ".htm"}:
                raise InputError(f"{path}: exists and is not an HTML file; choose another name")
            path.write_text(self.conversation.report(), "utf-8")
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from error

    def export(self, path: Path) -> None:
        offered = self._assistant.talk.exports(self.conversation.state)
        writers = {Path(name).suffix: write for name, write in offered.items()}
        if not writers:
            raise InputError("there is nothing to export")
        if path.suffix.lower() not in writers:
            raise InputError(f"{path}: the name must end in {' or '.join(writers)}")
        if path.exists():
            raise InputError(f"{path}: exists; choose another name")
        try:
            writers[path.suffix.lower()](path)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from error

    def ask(self, question: str) -> None:
        self.say_mode()
        self._show(self.conversation.stream(question))

    def _show(self, growing: Iterator[Answer]) -> None:
        if self._console:
            with Live(console=self._console, auto_refresh=False) as live:
                for answer in growing:
                    live.update(Text(printable(answer.text)), refresh=True)
            if answer.pictures:
                self._console.print(terminal.drawn(answer.pictures[:6]))
            for exhibit in answer.exhibits:
                self._console.print(Text(terminal.exhibit(exhibit)), no_wrap=True)
            self._console.print(Text(printable("  ·  ".join(answer.next_questions)), "dim"))
        else:
            *_, answer = growing
            if self._as_json:
                json_line(answer.as_dict())
            else:
                result(answer.text)
        for notice in answer.notices:
            note(notice)


def run(options: Namespace) -> int:
    typing = not options.questions and sys.stdin.isatty()
    assistant = assistant_for(options.model, options)
    talk = _Talk(assistant, options.json, live=typing and sys.stdout.isatty() and not options.json)
    # First, so that a bad file is named before the wait for the language model.
    for path in options.sample:
        talk.open(path)
    if not typing:
        assistant.llm.wait()
    talk.say_mode()
    if typing:
        note(_COMMANDS)
    elif isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")
    for line in options.questions or (_typed() if typing else filter(str.strip, sys.stdin)):
        name, _, argument = line.strip().partition(" ")
        if name.lower() in {"/quit", "/exit"}:
            break
        if name.lower() in {"/new", "/open", "/save", "/export", "/help"}:
            talk.command(name.lower(), argument.strip())
        elif name or not typing:
            talk.ask(line.rstrip("\r\n"))
    if options.report:
        talk.save(Path(options.report))
    return talk.failed and not typing
