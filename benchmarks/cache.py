"""The disk cache of the peers' results, so that a rerun computes only those of lagtools.

An entry's key is the package's version, the cached function's source and its arguments, which
include the series. The key omits the functions that it calls: after editing one of those, delete
the package's subdirectory of ``benchmarks/.cache``.
"""

from importlib.metadata import version
from pathlib import Path

from joblib import Memory

CACHE_DIRECTORY = Path(__file__).parent / ".cache"


def open_cache(package: str) -> Memory:
    """Return the cache for results computed by the installed version of `package`."""
    return Memory(CACHE_DIRECTORY / f"{package}-{version(package)}", verbose=0)
