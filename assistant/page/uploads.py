"""Files between being attached and being sent, each in a folder of its visitor's own."""

import mimetypes
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path
from secrets import token_hex
from threading import Lock
from typing import BinaryIO

from gradio_client.utils import strip_invalid_filename_characters
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response

from assistant.keeping.private import bytes_under, private_file, private_folder
from assistant.page.allowance import Allowance
from assistant.page.door import Visitor
from xai_engine.cache import cache_folder
from xai_engine.errors import InputError

_KEPT_UNSENT, _MOST_FILES, _FORM_BYTES = 3600, 100, 1 << 20
_PREVIEWED = {"image/png", "image/jpeg", "image/webp", "image/bmp", "image/gif"}


class Uploads:
    """`stored` holds each visitor's conversations, which count towards their room."""

    def __init__(self, stored: Path, allowance: Allowance) -> None:
        self.folder = private_folder(cache_folder().resolve() / "attached")
        self._stored, self._allowance, self._limits = stored, allowance, allowance.limits
        self._lock = Lock()
        too_large = f"Up to {self._limits.file_bytes / 10**6:,g} MB can be attached at a time."
        self.most_in_a_request = self._limits.file_bytes + _FORM_BYTES, too_large

    def is_of(self, visitor: Visitor, path: object) -> bool:
        return (
            isinstance(path, str)
            and path == os.path.normpath(path)
            and Path(path).parent.parent == self.folder / visitor.owner
            and os.path.isfile(path)
        )

    def add(self, visitor: Visitor, name: str, content: BinaryIO) -> Path:
        size, own = content.seek(0, os.SEEK_END), self.folder / visitor.owner
        if size > self._limits.file_bytes:
            raise InputError(self.most_in_a_request[1])
        name = strip_invalid_filename_characters(Path(name).name)
        with self._lock:
            used = bytes_under(own) + bytes_under(self._stored / visitor.owner)
            if used + size > self._limits.user_bytes:
                raise InputError(
                    f"Your files would take more than {self._limits.user_bytes / 10**6:,g} MB. "
                    "Delete some conversations first."
                )
            path = private_file(own / token_hex(8) / (name if name.strip(".") else "file"))
            os.truncate(path, size)  # so that the next upload counts it
        content.seek(0)
        with path.open("r+b") as file:
            shutil.copyfileobj(content, file)
        return path

    async def receive(self, visitor: Visitor, request: Request) -> Response:
        try:
            self._allowance.count(visitor.owner)
        except InputError as error:
            raise HTTPException(429, str(error)) from error
        async with request.form(max_files=_MOST_FILES, max_fields=10) as form:
            files = [file for file in form.getlist("files") if isinstance(file, UploadFile)]
            try:
                paths = [
                    await run_in_threadpool(self.add, visitor, file.filename or "", file.file)
                    for file in files
                ]
            except InputError as error:
                raise HTTPException(413, str(error)) from error
        return JSONResponse([str(path) for path in paths])

    def preview(self, visitor: Visitor, path: str) -> Response:
        """For the thumbnail in the message box."""
        if not self.is_of(visitor, path):
            raise HTTPException(404)
        kind = mimetypes.guess_file_type(path)[0]
        return FileResponse(path, media_type=kind if kind in _PREVIEWED else "text/plain")

    def sweep(self) -> None:
        """Delete what was attached but never sent, and the folders of what was."""
        for folder in self.folder.glob("*/*/"):
            with suppress(OSError):
                if time.time() - folder.stat().st_mtime > _KEPT_UNSENT:
                    shutil.rmtree(folder)
