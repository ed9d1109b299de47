"""New data gives the same result in another time zone or in single precision."""

import numpy as np
import pandas as pd
import pytest

import lagtools as lt
from tests.oracles import simulate_dated_series


@pytest.mark.parametrize("other_zone", ["UTC", "Asia/Kolkata"])
@pytest.mark.parametrize(("zone", "freq"), [("America/New_York", "h"), ("Europe/Paris", "D")])
def test_forecast_does_not_depend_on_the_time_zone_of_new_data(zone, freq, other_zone):
    index = pd.date_range("2024-02-01", periods=1500, freq=freq, tz=zone)
    pattern = 30 * (index.hour == 8) + 20 * (index.day_of_week == 2)
    y = simulate_dated_series(1500, weight=0.5).set_axis(index) + pattern
    selection = lt.select_lags(y, 10)
    assert selection.background.seasons
    converted = y.tz_convert(other_zone)
    pd.testing.assert_frame_equal(selection.forecast(24, y=converted), selection.forecast(24))
    pd.testing.assert_series_equal(
        selection.predict(converted), selection.predict(y).tz_convert(other_zone)
    )


def test_single_precision_array_is_placed_as_the_training_series():
    times = np.arange(400)
    y = (
        simulate_dated_series(400, weight=0.5).to_numpy()
        + times / 9
        + 20 * np.sin(times * np.pi / 6)
    )
    y[150] = 1641.3
    selection = lt.select_lags(y[:300], 10, season=12)
    assert selection.background.seasons and len(selection.outliers) == 1
    np.testing.assert_allclose(selection.predict(y.astype("float32")), selection.predict(y), 1e-5)


def test_single_precision_recordings_keep_their_own_means():
    parts = [simulate_dated_series(200, seed=seed).to_numpy() + 40 * seed for seed in range(4)]
    selection = lt.select_lags(parts, 5)
    assert selection.background.levels
    converted = [part.astype("float32") for part in parts[::-1]]
    expected = selection.validation_error(parts, start=10)
    assert selection.validation_error(converted, start=10) == pytest.approx(expected, rel=1e-5)


def test_large_offset_does_not_make_a_later_slice_match_the_start():
    y = 1e10 + np.sin(np.arange(400) * np.pi / 6) + lt.datasets.autoregression({}, 400)
    fit = lt.fit_lags(y[:300], [1], background=lt.Background(seasons=[(12, 1)]))
    with pytest.raises(ValueError, match="where in the season"):
        fit.predict(y[305:])
