"""Loops compiled to machine code, which is kept in the cache folder between runs."""

import os
from collections.abc import Callable
from typing import Any, overload

import numba

from xai_engine.cache import cache_folder


@overload
def compiled[F: Callable[..., Any]](function: F, /) -> F: ...
@overload
def compiled[F: Callable[..., Any]](**options: Any) -> Callable[[F], F]: ...
def compiled(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """numba's `njit`, with or without options. The result runs without the GIL.

    The stored code is renewed only when the function's own file changes, so keep the compiled
    functions that it calls, and the constants that it reads, in that file.
    """
    # numba would write beside the source, which a read-only install forbids.
    folder = os.environ.get("NUMBA_CACHE_DIR") or str(cache_folder() / "compiled")
    numba.config.CACHE_DIR = folder
    # numba's own threads can abort the process when two of ours call them at once.
    decorate = numba.njit(cache=True, nogil=True, parallel=False, **options)
    return decorate if function is None else decorate(function)
