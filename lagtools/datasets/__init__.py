"""Series to practise on: simulated ones whose lags are known, and real ones."""

from .generators import (
    SimulatedFMRI,
    autoregression,
    cosine_map,
    henon,
    logistic,
    simulated_fmri,
    sparse_coefficients,
)
from .loaders import (
    DataUnavailableError,
    Scans,
    bikeshare,
    co2,
    event_related_fmri,
    fraser,
    haxby,
    laser,
    sunspots,
)

__all__ = [
    "DataUnavailableError",
    "Scans",
    "SimulatedFMRI",
    "autoregression",
    "bikeshare",
    "co2",
    "cosine_map",
    "event_related_fmri",
    "fraser",
    "haxby",
    "henon",
    "laser",
    "logistic",
    "simulated_fmri",
    "sparse_coefficients",
    "sunspots",
]
