"""Progress bars. They go to standard error, and only once work has proved long."""

import sys
from typing import Never

from tqdm import tqdm


def progress_bar(description: str, total: float | None, shown: bool = True) -> tqdm[Never]:
    return tqdm(
        desc=description,
        total=total,
        disable=not shown,
        delay=1,
        mininterval=0.2 if sys.stderr.isatty() else 15,
        bar_format="{desc}: {percentage:3.0f}% |{bar:24}| {elapsed} spent, {remaining} left",
    )
