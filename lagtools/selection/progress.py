"""A progress bar that appears only once a loop has proved long."""

import os
import time
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

T = TypeVar("T")

DELAY_SECONDS = 3.0


def track_progress(items: Iterable[T], label: str) -> Iterator[T]:
    """Yield `items`, with a bar after `DELAY_SECONDS`, unless ``LAGTOOLS_PROGRESS`` is 0."""
    total = len(items) if isinstance(items, Sized) else None
    remaining_items = iter(items)
    start_time = 0.0
    for done_count, item in enumerate(remaining_items, start=1):
        yield item
        if done_count == 1:  # The first item may include compilation, so it is not timed.
            start_time = time.monotonic()
        elif time.monotonic() - start_time > DELAY_SECONDS and is_progress_enabled():
            from tqdm import tqdm

            yield from tqdm(remaining_items, label, total, initial=done_count, leave=False)


def is_progress_enabled() -> bool:
    """Return whether the environment allows progress bars."""
    return os.environ.get("LAGTOOLS_PROGRESS") != "0"
