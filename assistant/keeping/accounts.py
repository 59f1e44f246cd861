"""Who may log in: a private file of names and salted password hashes."""

import re
from functools import cache
from pathlib import Path
from secrets import token_hex

import bcrypt
from filelock import FileLock
from pydantic import BaseModel, TypeAdapter, ValidationError

from assistant.keeping.private import private_file
from xai_engine.errors import InputError

_SHORTEST, _MOST_BYTES, ROUNDS = 10, 72, 10


class Account(BaseModel, frozen=True):
    id: str
    """Owns the conversations, so that whoever is given the name later does not inherit them."""
    hash: str


_File = TypeAdapter(dict[str, Account])


@cache
def _decoy() -> str:
    return _hashed(token_hex(16))


def _hashed(password: str) -> str:
    return bcrypt.hashpw(password.encode(errors="replace"), bcrypt.gensalt(ROUNDS)).decode()


class Accounts:
    """The file is read at each use, so a change needs no restart."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)

    def all(self) -> dict[str, Account]:
        try:
            return _File.validate_json(self.path.read_bytes())
        except OSError as error:
            raise InputError(f"{self.path}: {error.strerror}") from error
        except ValidationError as error:
            raise InputError(f"{self.path}: is not a file made by `tellwhy users`") from error

    def checked(self, name: str, password: str) -> Account | None:
        """It takes as long for an unknown name as for a wrong password."""
        account, given = self.all().get(name), password.encode(errors="replace")
        known = (account.hash if account else _decoy()).encode()
        return account if len(given) <= _MOST_BYTES and bcrypt.checkpw(given, known) else None

    def set(self, name: str, password: str) -> None:
        if not re.fullmatch(r"\w[\w.@+-]{0,63}", name):
            raise InputError("a name is up to 64 letters, digits and the marks . @ + - _")
        if len(password) < _SHORTEST or len(password.encode(errors="replace")) > _MOST_BYTES:
            raise InputError(f"a password has from {_SHORTEST} characters to {_MOST_BYTES} bytes")
        with self._lock():
            accounts = self.all() if self.path.exists() else {}
            id = accounts[name].id if name in accounts else f"user-{token_hex(8)}"
            self._write(accounts | {name: Account(id=id, hash=_hashed(password))})

    def remove(self, name: str) -> Account:
        with self._lock():
            accounts = self.all()
            if (account := accounts.pop(name, None)) is None:
                raise InputError(f"{self.path}: has no user {name}")
            self._write(accounts)
        return account

    def _lock(self) -> FileLock:
        return FileLock(f"{self.path}.lock", mode=0o600)

    def _write(self, accounts: dict[str, Account]) -> None:
        (part := Path(f"{self.path}.part")).unlink(missing_ok=True)
        private_file(part).write_bytes(_File.dump_json(accounts, indent=2))
        part.replace(self.path)
