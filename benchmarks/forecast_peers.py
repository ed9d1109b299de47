"""The peers' forecasts: models of statsforecast, and their combinations.

A forecast is an array with one row for each step: the mean, and the bounds of the 95% interval.
"""

import warnings

import numpy as np

from benchmarks.cache import open_cache

# The combinations, each with its members and the function that combines them step by step.
COMBINATIONS = {
    "Mean of three": (("AutoETS", "AutoARIMA", "AutoTheta"), np.mean),
    "Median of four": (("AutoETS", "AutoARIMA", "AutoTheta", "AutoCES"), np.median),
    "Mean of ETS and Theta": (("AutoETS", "AutoTheta"), np.mean),
}


@open_cache("statsforecast").cache
def forecast_with_peer(
    model_name: str, training: np.ndarray, season: int | list[int] | None, steps: int
) -> np.ndarray | None:
    """Return the forecast of one model of statsforecast, or None if it fails on this series."""
    from statsforecast import models

    options = {} if season is None else {"season_length": season}
    if model_name == "AutoARIMA" and season != 1:
        # Search by conditional sums of squares. The chosen model is still fitted by likelihood.
        options["approximation"] = True
    model = getattr(models, model_name)(**options)
    try:
        with warnings.catch_warnings(action="ignore"):  # convergence warnings
            result = model.forecast(training, steps, level=[95])
    except Exception:  # statsforecast raises a bare Exception if no model can be fitted
        return None
    forecast = np.column_stack([result["mean"], result["lo-95"], result["hi-95"]])
    return forecast if np.isfinite(forecast).all() else None


def combine_forecasts(forecasts: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Return each combination whose members are all in `forecasts`. Bounds combine as means do."""
    return {
        name: combine([forecasts[member] for member in members], axis=0)
        for name, (members, combine) in COMBINATIONS.items()
        if set(members) <= set(forecasts)
    }
