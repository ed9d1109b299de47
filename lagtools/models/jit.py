"""How loops are compiled and shared among threads. Importing this module imports numba."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numba
import numpy as np

#: Fewer pairs of examples than this take too little time to justify starting a thread.
MIN_PAIRS_PER_THREAD = 4_000_000


def compile_lazily(function: Any, **options: Any) -> Any:
    """Compile `function` on first use, and cache it on disk if a directory is writable.

    Without the `fastmath` option the arithmetic is IEEE's, in the order written, on any processor.
    """
    options = {"nogil": True, "fastmath": False, "error_model": "numpy"} | options
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # The installation and the home directory are both read-only.
        return numba.njit(**options)(function)


def map_in_threads(
    function: Callable[[np.ndarray], Any], items: np.ndarray, pair_count: int
) -> list[Any]:
    """Apply `function` to consecutive chunks of `items`, which involve `pair_count` pairs."""
    thread_count = min(numba.config.NUMBA_NUM_THREADS, pair_count // MIN_PAIRS_PER_THREAD)
    if thread_count <= 1:
        return [function(items)]
    # Not all of numba's own thread pools are safe in worker processes.
    with ThreadPoolExecutor(thread_count) as executor:
        return list(executor.map(function, np.array_split(items, thread_count)))
