"""A background on several segments, on new data, and restored from its stored labels."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lagtools as lt
from lagtools.datasets import autoregression
from tests.preprocessing.scenarios import (
    LENGTH,
    SCENARIOS,
    TIMES,
    TRUE_COEFFICIENTS,
    generate_noise,
    generate_series,
)

pytestmark = pytest.mark.filterwarnings("ignore::lagtools.LagLimitWarning")


def round_trip_through_json(background):
    return json.loads(json.dumps(background.to_dict()))


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_fit_lags_with_a_serialised_background_reproduces_the_selection(scenario):
    y = generate_series(scenario)
    selection = lt.select_lags(y)
    fit = lt.fit_lags(y, selection.lags, background=round_trip_through_json(selection.background))
    assert fit.background == selection.background
    pd.testing.assert_series_equal(fit.parameters, selection.parameters)
    pd.testing.assert_frame_equal(fit.outliers, selection.outliers)


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(1400, 2000),
        pd.Index(1950 + TIMES / 4),
        pd.period_range("1900", periods=LENGTH, freq="Q"),
        pd.date_range("2024-03-20", periods=LENGTH, freq="h", tz="Europe/Paris"),
        pd.date_range("2024-03-20", periods=LENGTH, freq="B"),
        pd.to_timedelta(TIMES, "s"),
    ],
    ids=lambda index: str(index.dtype),
)
def test_to_dict_preserves_shift_and_outlier_labels_of_each_index_type(index):
    y = pd.Series(generate_noise(0) + 8 * (TIMES >= 300) + 99 * (TIMES == 400), index)
    background = round_trip_through_json(lt.select_lags(y, 5).background)
    fit = lt.fit_lags(y.iloc[100:], [], background=background)
    assert list(fit.outliers.index) == [index[400]]
    assert fit.training_error == pytest.approx(1, abs=0.15)


def test_predict_with_a_fractional_season_requires_labels_on_a_later_slice():
    y = autoregression(TRUE_COEFFICIENTS, LENGTH) + 4 * np.sin(2 * np.pi * TIMES / 30.5)
    selection = lt.select_lags(y, season=30.5)
    assert selection.lags == (1, 5)
    assert selection.background.seasons == ((30.5, 1),)
    with pytest.raises(ValueError, match="where in the season"):
        selection.predict(y[100:])
    slice_predictions = selection.predict(pd.Series(y).iloc[100:])
    np.testing.assert_allclose(slice_predictions.iloc[50:], selection.predict(y)[150:])


def test_validation_error_uses_the_mean_of_each_training_or_new_segment():
    segments = [
        autoregression(TRUE_COEFFICIENTS, 300, random_state=seed) + 10 * seed for seed in range(4)
    ]
    selection = lt.select_lags(segments[:3], 20)
    assert selection.lags == (1, 5)
    assert selection.background.levels is True
    assert selection.validation_error(segments[3], start=50) == pytest.approx(1, abs=0.25)
    assert selection.validation_error(segments[1], start=50) == pytest.approx(1, abs=0.25)


def test_forecast_distinguishes_the_means_of_segments_with_leading_zeros():
    segments = [np.r_[np.zeros(20), mean + generate_noise(mean, 300)] for mean in (1, 5, 9, 20)]
    fit = lt.fit_lags(segments[:3], [], background=lt.Background(levels=True))
    forecasts = [fit.forecast(1, y=segment)["mean"].item() for segment in segments]
    assert forecasts == pytest.approx([segment.mean() for segment in segments])
    assert fit.predict(segments[2][:25]) == pytest.approx(segments[2].mean())


def test_predict_raises_on_a_later_slice_that_shares_only_leading_zeros():
    y = np.where(TIMES % 30 < 20, 0, 5 + generate_noise(0))
    fit = lt.fit_lags(y[:300], [], background=lt.Background(seasons=[(30, 15)]))
    with pytest.raises(ValueError, match="where in the season"):
        fit.predict(y[302:])


@settings(max_examples=40)
@given(st.sampled_from([*SCENARIOS]), st.integers(1, 3), st.integers(420, 590), st.booleans())
def test_predict_with_a_background_ignores_later_values(scenario, horizon, cutoff, is_unlabelled):
    y = generate_series(scenario)
    if is_unlabelled:
        y = y.to_numpy()
    selection = lt.select_lags(y[:400], 15, horizon=horizon)
    perturbed_y = y + np.where(cutoff <= TIMES, 1000.0 + 1e6 * (cutoff + 2 == TIMES), 0.0)
    for start in (0, 350):  # The second slice does not start where the training data does.
        expected = np.asarray(selection.predict(y[start:]))
        predictions = np.asarray(selection.predict(perturbed_y[start:]))
        stop = cutoff + horizon - start
        np.testing.assert_allclose(expected[:stop], predictions[:stop], rtol=1e-9)
        assert np.isfinite(expected[stop - 1])


def test_select_lags_fits_segment_means_for_a_fir_model():
    stimulus = 1.0 * (TIMES[:120] % 20 < 8)
    response = 3 * np.roll(stimulus, 2)
    segments = [response + 0.3 * generate_noise(seed, 120).cumsum() + 5 * seed for seed in range(6)]
    selection = lt.select_lags(
        segments, candidates=[], exog=[stimulus] * 6, exog_candidates=range(6)
    )
    assert selection.background.levels
    assert 2 in selection.exog_lags[0]


def test_select_lags_adds_no_false_lags_for_the_means_of_many_short_segments():
    segments = [autoregression({1: 0.6}, 50, random_state=seed) + seed % 7 for seed in range(600)]
    selection = lt.select_lags(segments, 5)
    assert selection.lags == (1,)
    assert selection.background.levels is True


@pytest.mark.parametrize("model", ["linear", "kernel"])
def test_fit_lags_reproduces_a_selection_whose_exog_starts_before_y(model):
    exog = pd.Series(generate_noise(1, 400) + np.arange(400) / 50, name="u")
    y = (2 * exog.shift(2) + generate_noise(2, 400) + np.arange(400) / 20).iloc[100:]
    selection = lt.select_lags(y, 40, exog=exog, model=model)
    assert selection.background.trend
    options = {"exog_lags": selection.exog_lags, "background": selection.background}
    fit = lt.fit_lags(y, selection.lags, exog=exog, model=model, **options)
    pd.testing.assert_series_equal(fit.parameters, selection.parameters, rtol=1e-7)
