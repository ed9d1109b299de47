"""Forecasts of every hourly and weekly series of the M4 competition.

These sets are test data: never use them to choose between designs. Their test values were public
before these forecasts were computed. The entries' figures are in ``published.json``.
"""

import pandas as pd
from joblib import Parallel, delayed

from benchmarks.competition_data import load_m4
from benchmarks.forecast_scores import Season, score_series, summarise_scores
from benchmarks.result_files import Row, get_versions

PEER_SEASONS: dict[str, dict[str, Season]] = {
    "hourly": {"MSTL": [24, 168], "SeasonalNaive": 24, "Naive": None, "RandomWalkWithDrift": None},
    "weekly": {"MSTL": 52, "SeasonalNaive": 52, "Naive": None, "RandomWalkWithDrift": None},
}


def score_set(frequency: str) -> list[Row]:
    """Return each tool's scores on the hourly or the weekly set."""
    print("M4", frequency, flush=True)
    series_rows = Parallel()(
        delayed(score_series)(series, index, PEER_SEASONS[frequency])
        for index, series in enumerate(load_m4(frequency))
    )
    scores = pd.DataFrame([row for rows in series_rows for row in rows])
    return [{"set": f"M4 {frequency}"} | row for row in summarise_scores(scores)]


def compute_results() -> Row:
    """Score both sets."""
    return {
        "versions": get_versions(["pandas", "statsforecast"]),
        "sets": [row for frequency in PEER_SEASONS for row in score_set(frequency)],
    }
