"""Many picture files, a few at a time. A picture that cannot be used becomes the reason why."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from xai_engine.arrays import Array
from xai_engine.errors import InputError
from xai_engine.handwriting.form import Seen
from xai_engine.handwriting.pictures import read_picture

MOST_PICTURES, _MOST_BYTES = 64, 2**25

type Batch[T] = list[tuple[str, T | str]]


def read_in_batches(paths: Iterable[str | Path]) -> Iterator[Batch[Array]]:
    batch: Batch[Array] = []
    for path in paths:
        batch.append((str(path), _or_reason(read_picture, Path(path))))
        size = sum(grey.nbytes for _, grey in batch if not isinstance(grey, str))
        if len(batch) == MOST_PICTURES or size > _MOST_BYTES:
            yield batch
            batch = []
    if batch:
        yield batch


def seen_in(batch: Batch[Array], see: Callable[[Array], Seen]) -> Batch[Seen]:
    return [(path, one if isinstance(one, str) else _or_reason(see, one)) for path, one in batch]


def _or_reason[T, R](function: Callable[[T], R], given: T) -> R | str:
    try:
        return function(given)
    except InputError as error:
        return str(error)
