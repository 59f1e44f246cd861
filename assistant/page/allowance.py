"""How much one visitor may ask of the server."""

from collections import Counter
from dataclasses import dataclass, replace
from threading import Lock
from typing import Self

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from xai_engine.errors import InputError


@dataclass(frozen=True)
class Limits:
    a_minute: int = 600
    at_once: int = 8
    file_bytes: int = 200 * 10**6
    user_bytes: int = 2 * 10**9

    @classmethod
    def usual(cls, with_login: bool, a_minute: int | None = None) -> Self:
        # Without a login, all the programs of this machine count as one visitor.
        limits = cls() if with_login else cls(a_minute=6000, at_once=100)
        return replace(limits, a_minute=a_minute or limits.a_minute)


class Allowance:
    def __init__(self, limits: Limits) -> None:
        self.limits, self._rate = limits, RateLimitItemPerMinute(limits.a_minute)
        self._requests = FixedWindowRateLimiter(MemoryStorage())
        self._running: Counter[str] = Counter()
        self._lock = Lock()

    def count(self, owner: str) -> None:
        if not self._requests.hit(self._rate, owner):
            raise InputError(
                f"That is more than {self.limits.a_minute:,} requests in a minute. Wait a little."
            )

    def begin(self, owner: str) -> None:
        self.count(owner)
        with self._lock:
            if self._running[owner] >= self.limits.at_once:
                raise InputError(
                    f"You have {self.limits.at_once} requests running. Wait for one to end."
                )
            self._running[owner] += 1

    def end(self, owner: str) -> None:
        with self._lock:
            self._running -= Counter([owner])
