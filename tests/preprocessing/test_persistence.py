"""A trend or a level shift must beat a persistent series as the explanation."""

import numpy as np
import pytest
from scipy.signal import lfilter

import lagtools as lt

pytestmark = pytest.mark.filterwarnings("ignore::lagtools.LagLimitWarning")


@pytest.mark.parametrize(("length", "noise"), [(80, 2), (150, 3), (400, 5)])
def test_noisy_random_walk_seldom_gets_a_trend_or_a_shift(length, noise):
    backgrounds = []
    for seed in range(150):
        steps, errors = np.random.default_rng([length, seed]).standard_normal((2, length))
        backgrounds.append(lt.select_lags(steps.cumsum() + noise * errors, 10).background)
    assert np.mean([background.trend for background in backgrounds]) < 0.1
    assert np.mean([bool(background.shifts) for background in backgrounds]) < 0.1


def test_one_large_shock_to_a_slow_process_is_no_shift():
    shift_count = 0
    for seed in range(20):
        shocks = np.random.default_rng(seed).standard_normal(800)
        shocks[450] += 15
        shift_count += len(lt.select_lags(lfilter([1], [1, -0.99], shocks), 10).background.shifts)
    assert shift_count <= 1


@pytest.mark.parametrize("length", [150, 600])
def test_real_trend_and_real_shift_beat_persistence(length):
    times = np.arange(length)
    draws = [lt.datasets.autoregression({1: 0.4}, length, random_state=seed) for seed in range(20)]
    assert sum(lt.select_lags(z + 8 * times / length, 10).background.trend for z in draws) >= 17
    shifted = (lt.select_lags(z + 5 * (times > length // 3), 10).background for z in draws)
    assert sum(len(background.shifts) == 1 for background in shifted) >= 17
