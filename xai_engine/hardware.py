"""Where networks run, and how many at a time."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from threading import Lock

import torch
from threadpoolctl import threadpool_limits

_BYTES_TO_WORK_IN = 2**30
_TRYING = Lock()


def best_device(bytes_kept: int = 0) -> torch.device:
    """The GPU if it has room for `bytes_kept` and for the work on them, or else the CPU."""
    if gpu := torch.accelerator.current_accelerator(check_available=True):
        # Only trying tells: a GPU that is listed may be full, taken, or too old for this torch.
        with _TRYING, suppress(RuntimeError):
            torch.empty(bytes_kept + _BYTES_TO_WORK_IN, dtype=torch.uint8, device=gpu)[:1].fill_(1)
            return gpu
    return torch.device("cpu")


@cache
def has_bfloat16(device: torch.device) -> bool:
    """Without the instructions for it, bfloat16 is many times slower than float32."""
    if device.type == "cpu":
        return bool(torch.cpu._is_avx512_bf16_supported())
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


@contextmanager
def one_job_per_core() -> Iterator[ThreadPoolExecutor]:
    """Small networks train faster side by side, and alike on any number of cores."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    pool = ThreadPoolExecutor(min(os.process_cpu_count() or 1, 8))
    try:
        with threadpool_limits(1, "blas"), torch.backends.cudnn.flags(True, deterministic=True):
            yield pool
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(before)
