"""Arrays that may outgrow memory. A large one lies in a nameless file in the cache folder."""

from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile

import numpy as np

from xai_engine.arrays import Array, Mask
from xai_engine.cache import cache_folder
from xai_engine.samples import Samples

MOST_IN_MEMORY = 2**26


def spooled(parts: Iterable[Array]) -> Array:
    """`np.concatenate`, for at least one part, that holds only one part at a time."""
    # The usual temporary folder is often itself in memory.
    with SpooledTemporaryFile(MOST_IN_MEMORY, dir=str(cache_folder())) as file:
        for part in parts:
            file.write(part.tobytes())
        is_small = file.tell() <= MOST_IN_MEMORY
        file.seek(0)
        whole = bytearray(file.read()) if is_small else np.memmap(file, np.uint8, "r+")
        return np.frombuffer(whole, part.dtype).reshape(-1, *part.shape[1:])


def chosen_rows(values: Array, chosen: Mask) -> Iterator[Array]:
    """`values[chosen]`, a part at a time."""
    step = max(1, 2**23 // values[:1].nbytes)
    for start in range(0, len(values), step):
        yield values[start : start + step][chosen[start : start + step]]


def gathered(parts: Iterable[Samples]) -> Samples:
    labels, ids = [], []

    def values() -> Iterator[Array]:
        for part in parts:
            labels.append(part.labels)
            ids.append(part.ids)
            yield part.values

    return Samples(spooled(values()), np.concatenate(labels), np.concatenate(ids))
