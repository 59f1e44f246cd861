"""What a message does: each file goes to a model that can read it, and a table can train one."""

import mimetypes
import re
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from secrets import token_hex

from assistant.answers import Answer
from assistant.conversation import shortened
from assistant.domains import domain_of
from assistant.domains.netlists.work import LIBRARIES, has_suffix
from assistant.keeping.journal import Offer, Source, Turn
from assistant.keeping.kept import Kept
from assistant.keeping.models import NETLIST_DEMO
from assistant.keeping.private import private_folder
from assistant.keeping.training import Training
from assistant.views import html
from knowledgebase import Intent, Query
from xai_engine.errors import InputError
from xai_engine.tables.names import loose

type Steps = Iterator[Answer | str]
"""An answer as it grows, or a line that says what is being waited for."""

MOST_FILES = 20
_AROUND_A_TARGET = re.compile(
    r"^(?:please |let's )?(?:predict|train on|train|use|target:|(?:the )?target is) (?:the )?"
    r"(?:column )?|(?: column| as (?:the )?target| please)*[.!]?$",
    re.IGNORECASE,
)


def respond(kept: Kept, text: str, paths: Sequence[Path] = ()) -> Steps:
    """A bad file is refused in a turn of its own, and the others are still read."""
    text, paths = text.encode(errors="replace").decode(), list(dict.fromkeys(paths))
    if len(paths) > MOST_FILES:
        raise InputError(f"That is {len(paths)} files; I take up to {MOST_FILES} at a time.")
    asks = bool(text.strip()) or not paths
    # A netlist is read with the cell libraries that came before it.
    for number, path in enumerate(sorted(paths, key=lambda path: not _is_library(path)), 1):
        source, is_last = kept.keep(path), number == len(paths)
        try:
            yield f"Reading {source.name}…"
            offer = yield from _bring(kept, source)
            if offer and not (is_last and _column_named(text, kept.standing.offer)):
                offer.question = shortened(text) if is_last else ""
                yield kept.answered(offer)
            elif not (offer or (asks if is_last else _is_library(path))):
                yield kept.answered(kept.conversation.introduce())
        except InputError as error:
            kept.discard(source)
            # A question about a file that was not taken in must not be answered for an older one.
            if is_last:
                raise
            kept.refuse(str(error))
    if (waiting := kept.standing.offer) and (target := _column_named(text, waiting)):
        yield from _train(kept, waiting.table, target, shortened(text))
    elif asks and not (paths and waiting):
        yield from kept.ask(text)


def show(kept: Kept, source: Source) -> Steps:
    """Bring in a drawing or a held-out picture."""
    try:
        kept.bring(source, kept.standing.model)
    except InputError:
        if source.file:
            kept.discard(source)
        raise
    yield kept.answered(kept.conversation.introduce())


def _bring(kept: Kept, source: Source) -> Generator[str, None, Answer | None]:
    """Ends with the offer to train on it, if it is a table that no model here can read."""
    kind, standing = domain_of(kept.folder / source.file), kept.standing
    before, own = standing.model, kept.models.own.domain
    if kind == "tables":
        if causes := _as_new_rows(kept, source):
            return _offer(kept, source, causes[-1])
    elif kind == kept.model.domain:
        kept.bring(source, before)
    elif kind == own and (kind == "netlists" or _is_picture(source)):
        kept.bring(source, "")
    elif kind == "netlists":
        for progress in kept.models.building_netlist_demo():
            yield f"Building the demo model for netlists, once: {progress}"
        kept.bring(source, NETLIST_DEMO)
    elif _is_picture(source):
        raise InputError(f"{source.name}: this server has no model that reads pictures")
    else:
        kept.bring(source, before)
    if standing.model != before:
        kept.notices.append(
            f"From here on you are talking to the model trained on {_data_of(kept)}."
        )
    return None


def _data_of(kept: Kept) -> str:
    if kept.standing.model == NETLIST_DEMO:
        return "synthetic netlists. It is a demo: do not rely on it for real designs"
    return kept.model.assistant.kb.model.source


def _is_library(path: Path) -> bool:
    return has_suffix(path, LIBRARIES)


def _is_picture(source: Source) -> bool:
    return (mimetypes.guess_file_type(source.name)[0] or "").startswith("image/")


def _as_new_rows(kept: Kept, source: Source) -> list[str]:
    """Nothing if a model took it in, and otherwise why not, with the current model's cause last."""
    standing, causes = kept.standing, [""]
    for name in dict.fromkeys([standing.model, standing.trained, ""]):
        if kept.model_named(name).domain == "tables":
            try:
                kept.bring(source, name)
            except InputError as error:
                causes.insert(1, f"I cannot read it as new rows ({error}). ")
            else:
                return []
    return causes


def _offer(kept: Kept, table: Source, cause: str) -> Answer:
    from xai_engine.tables.reading import column_choices

    with kept.reading(table) as path:
        columns = column_choices(path)
    if not columns:
        raise InputError(f"{cause}{table.name}: no column holds classes that a model could learn")
    kept.standing.offer = Offer(table=table, columns=columns)
    thumbnail = html.part("parts", "file", table.name, "a table")
    kept.commit(Turn(table.name, "", thumbnail, {"file": table.name}))
    answer = kept.tell(
        f"{cause}I can train a model on {table.name}, which only you will see. Which column "
        f"should it predict? Pick one or type its name; the likeliest is “{columns[0]}”."
    )
    answer.next_questions = columns
    return answer


def _column_named(text: str, offer: Offer | None) -> str | None:
    if offer is None:
        return None
    if text in offer.columns:
        return text
    spellings = {loose(column): column for column in reversed(offer.columns)}
    bare = _AROUND_A_TARGET.sub("", shortened(text).strip()).strip("\"'“”`")
    return spellings.get(loose(text)) or spellings.get(loose(bare))


def _train(kept: Kept, table: Source, target: str, message: str) -> Steps:
    path, name = kept.folder / table.file, f"models/{token_hex(8)}"
    private_folder(kept.folder / "models")
    arguments = [f"--target={target}", f"--out={kept.folder / name}", f"./{path.name}"]
    training = Training(arguments, path.parent)
    try:
        for progress in training:
            yield f"Training a model to predict “{target}”: {progress}"
        kept.turn_to(name)
    except InputError as error:
        cause = str(error).removeprefix("./").replace(str(kept.folder / name), table.name)
        raise InputError(f"No model was trained: {cause}") from error
    kept.standing.trained, kept.standing.offer = name, None
    answer = kept.tell(f"I have trained a model on {table.name} to predict “{target}”.", message)
    record = kept.conversation.answer_to(Query(intent=Intent.PERFORMANCE))
    answer.facts += record.facts
    answer.notices, answer.next_questions = training.notes, record.next_questions
    yield kept.answered(answer)
