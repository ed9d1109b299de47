"""Additive outliers are masked, and other extreme values are kept."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import lagtools as lt
from lagtools.datasets import autoregression
from tests.preprocessing.scenarios import LENGTH, TIMES, generate_noise

pytestmark = pytest.mark.filterwarnings("ignore::lagtools.LagLimitWarning")


def test_select_lags_keeps_an_innovation_outlier():
    for seed in range(10):
        innovations = generate_noise(seed) + 30 * (TIMES == 250)
        y = sm.tsa.arma_generate_sample(
            [1, -0.5], [1], LENGTH, distrvs=lambda size, values=innovations: values
        )
        assert lt.select_lags(y).outliers.empty


def test_select_lags_masks_an_additive_outlier_within_the_range_of_a_random_walk():
    y = generate_noise(0).cumsum() + 15 * (TIMES == 250)
    assert list(lt.select_lags(y).outliers.index) == [250]


def test_select_lags_keeps_rare_events_and_masks_a_sentinel_among_them():
    rng = np.random.default_rng(0)
    y = rng.exponential(5, LENGTH) * (rng.random(LENGTH) < 0.05)
    assert lt.select_lags(y).outliers.empty
    y_with_sentinel = np.where(TIMES == 9, -999, y)
    assert lt.select_lags(y_with_sentinel).outliers.value.tolist() == [-999]


def test_select_lags_keeps_spikes_that_exog_or_a_lag_predicts():
    promotion = 1.0 * np.isin(TIMES, [40, 170, 333, 500])
    selection = lt.select_lags(generate_noise(0) + 30 * np.roll(promotion, 2), 6, exog=promotion)
    assert selection.exog_lags == {0: (2,)}
    assert len(selection.outliers) == 0
    assert 20 in lt.select_lags(generate_noise(0) + 30 * (TIMES % 20 == 0)).lags


def test_select_lags_masks_exog_outliers_that_do_not_affect_y():
    exog = pd.DataFrame({"u": generate_noise(1) + 25 * (TIMES == 100)})
    y = generate_noise(0) + exog.u.shift(3, fill_value=0)
    corrupted_exog = exog - 999 * (TIMES == 300)[:, None]
    selection = lt.select_lags(y.rename("y"), 6, exog=corrupted_exog)
    assert selection.exog_lags == {"u": (3,)}
    assert selection.outliers.input.to_dict() == {300: "u"}


def test_select_lags_finds_the_lag_of_skewed_series_and_of_sparse_counts():
    skewed = (np.exp(autoregression({1: 0.8}, 1000, random_state=seed)) for seed in range(20))
    assert sum(lt.select_lags(y).lags == (1,) for y in skewed) >= 18

    rng = np.random.default_rng(0)
    counts = np.zeros((1000, 20))
    for time in range(1, 1000):
        counts[time] = rng.poisson(0.02 + 0.5 * counts[time - 1])
    assert sum(1 in lt.select_lags(y).lags for y in counts.T) >= 18


def test_select_lags_keeps_the_high_regime_of_a_two_regime_series():
    is_high = np.random.default_rng(0).random(LENGTH) < 0.2
    y = np.where(is_high, 100 + 10 * generate_noise(1), 0.01 * generate_noise(2))
    assert lt.select_lags(y).outliers.empty

    daily_cycle = np.maximum(np.sin((TIMES % 24 - 6) / 12 * np.pi), 0)
    irradiance = daily_cycle * np.exp(0.3 * generate_noise(0))
    assert lt.select_lags(irradiance, season=24).outliers.empty


def test_select_lags_keeps_a_shift_in_the_last_two_values():
    y = autoregression({1: 0.6}, 120) + 20 * (TIMES[:120] > 117)
    assert lt.select_lags(y).outliers.empty


def test_select_lags_masks_a_negative_sentinel_and_keeps_the_log_scale(fraser):
    selection = lt.select_lags(fraser.mask(fraser.index == "1975-03-01", -999))
    assert str(selection.background) == "log scale, monthly pattern; 1 value set aside"
