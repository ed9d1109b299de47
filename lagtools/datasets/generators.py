"""Simulated series whose lags are known.

The chaotic maps use scalar arithmetic in a fixed order: a difference in the last bit would separate
two runs within a hundred steps.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..core.checks import check_integer, check_range
from ..models.checks import check_lags, check_option
from ..models.stationarity import is_explosive

Seed = int | np.random.Generator | None

BURN_IN_STEP_COUNT = 500  # discarded, so that a series starts in its stationary distribution
BURN_IN_STEPS_PER_LAG = 100  # an autoregression with long lags reaches it more slowly
MAX_STABLE_GROWTH_RATE = -1e-12  # just below 0, so that rounding cannot admit a unit root


def henon(
    n: int, *, lags: tuple[int, int] = (1, 2), noise: float = 0.0, random_state: Seed = 0
) -> np.ndarray:
    r"""Simulate the Hénon map, :math:`x_t = 1 - 1.4 x_{t-d}^2 + 0.3 x_{t-2d}`.

    Parameters
    ----------
    n
        Number of values.
    lags
        The pair ``(d, 2 * d)``. Paper B uses ``(1, 2)``. Paper A uses ``(2, 4)``, which interleaves
        two independent orbits.
    noise
        Standard deviation of Gaussian noise added to the observed values, not to the dynamics.
    random_state
        Seed. The same seed gives the same clean orbit at any noise.

    Examples
    --------
    >>> x = henon(100, lags=(2, 4))
    >>> np.allclose(x[4:], 1 - 1.4 * x[2:-2] ** 2 + 0.3 * x[:-4])
    True
    """
    if np.shape(lags) != (2,) or lags[1] != 2 * check_integer(lags[0], "The first of lags"):
        raise ValueError(f"lags={lags!r} is not a Hénon map; use (d, 2 * d), such as (2, 4).")
    delay = lags[0]
    step_count = delay * BURN_IN_STEP_COUNT + check_integer(n, "n")
    rng = np.random.default_rng(random_state)
    # These initial values lie inside the map's trapping region, so no orbit diverges.
    x = rng.uniform(-0.5, 0.5, 2 * delay).tolist()
    for _ in range(step_count):
        x.append(1.0 - 1.4 * x[-delay] * x[-delay] + 0.3 * x[-2 * delay])
    return np.array(x[-n:]) + _draw_gaussian_noise(noise, n, rng)


def logistic(n: int, *, noise: float = 0.0, random_state: Seed = 0) -> np.ndarray:
    r"""Simulate `n` values of the logistic map, :math:`x_t = 4 x_{t-1} (1 - x_{t-1})`.

    `noise` is the standard deviation of Gaussian noise on the observed values, as in `henon`.

    Examples
    --------
    >>> x = logistic(100)
    >>> np.allclose(x[1:], 4 * x[:-1] * (1 - x[:-1]))
    True
    """
    step_count = BURN_IN_STEP_COUNT + check_integer(n, "n")
    rng = np.random.default_rng(random_state)
    # Rounding to exactly 1 would send the orbit to the fixed point at 0.
    largest_below_one = math.nextafter(1.0, 0.0)
    x = [rng.uniform(0.1, 0.9)]
    for _ in range(step_count):
        x.append(min(4.0 * x[-1] * (1.0 - x[-1]), largest_below_one))
    return np.array(x[-n:]) + _draw_gaussian_noise(noise, n, rng)


def cosine_map(n: int, *, noise: float = 0.3, random_state: Seed = 0) -> np.ndarray:
    r"""Simulate `n` values of :math:`x_t = \cos 3x_{t-3} + 0.8 \sin 3x_{t-7} + \varepsilon_t`.

    The Gaussian noise, of standard deviation `noise`, drives the dynamics.

    Examples
    --------
    >>> x = cosine_map(100, noise=0)
    >>> np.allclose(x[7:], np.cos(3 * x[4:-3]) + 0.8 * np.sin(3 * x[:-7]))
    True
    """
    step_count = BURN_IN_STEP_COUNT + check_integer(n, "n")
    rng = np.random.default_rng(random_state)
    x = rng.uniform(-1, 1, 7).tolist()
    innovations = _draw_gaussian_noise(noise, step_count, rng)
    for innovation in innovations.tolist():
        x.append(math.cos(3.0 * x[-3]) + 0.8 * math.sin(3.0 * x[-7]) + innovation)
    return np.array(x[-n:])


def autoregression(
    coefficients: Mapping[int, float],
    n: int,
    *,
    noise: Literal["gaussian", "student", "garch"] = "gaussian",
    random_state: Seed = 0,
) -> np.ndarray:
    r"""Simulate the autoregression :math:`y_t = \sum_d w_d y_{t-d} + \varepsilon_t`.

    Parameters
    ----------
    coefficients
        The weight of each lag. They must give a stable process; ``{}`` gives the noise alone.
    n
        Number of values, kept after a burn-in.
    noise
        Gaussian, Student-t with 3 degrees of freedom, or GARCH(1, 1) with α = 0.15 and β = 0.8.
        Each has unit variance.
    random_state
        Seed.

    Examples
    --------
    >>> y = autoregression({12: 0.6}, 50_000)
    >>> print(np.corrcoef(y[12:], y[:-12])[0, 1].round(1))
    0.6
    """
    from scipy.signal import lfilter

    if not isinstance(coefficients, Mapping) or 0 in check_lags([*coefficients], "coefficients"):
        raise ValueError(f"coefficients is {coefficients!r}; give weights by lag, as {{1: 0.5}}.")
    if not _is_stable(coefficients):
        raise ValueError(
            f"coefficients {coefficients!r} give an unstable process. Shrink them: absolute values "
            "that sum to less than 1 are always stable."
        )
    draw_innovations = check_option(noise, "noise", INNOVATION_SAMPLERS)
    max_lag = max(coefficients, default=0)
    burn_in = BURN_IN_STEP_COUNT + BURN_IN_STEPS_PER_LAG * max_lag
    step_count = burn_in + check_integer(n, "n")
    innovations = draw_innovations(np.random.default_rng(random_state), step_count)

    # The process is the innovations filtered by 1 / (1 - Σ w_d z^-d).
    denominator = np.zeros(max_lag + 1)
    denominator[0] = 1.0
    for lag, weight in coefficients.items():
        denominator[lag] -= weight
    return lfilter([1.0], denominator, innovations)[burn_in:]


def sparse_coefficients(random_state: Seed = 0) -> dict[int, float]:
    """Draw the coefficients of a sparse, stable autoregression.

    A draw has 1 to 5 lags below 26, with weights of either sign and sizes from 0.15 to 0.5.
    An unstable draw is repeated from the start, which makes the larger sets a little rarer.

    Examples
    --------
    >>> autoregression(sparse_coefficients(7), 500, random_state=8).shape
    (500,)
    """
    rng = np.random.default_rng(random_state)
    while True:
        lag_count = rng.integers(1, 6)
        lags = np.sort(rng.choice(25, lag_count, replace=False)) + 1
        magnitudes = rng.uniform(0.15, 0.5, lag_count)
        signs = rng.choice([-1, 1], lag_count)
        weights = magnitudes * signs
        coefficients = dict(zip(lags.tolist(), weights.tolist(), strict=True))
        if _is_stable(coefficients):
            return coefficients


@dataclass(frozen=True, eq=False)
class SimulatedFMRI:
    """A simulated block-design experiment, and its ground truth.

    Attributes
    ----------
    stimulus
        1 during activation and 0 at rest, shape (504,).
    voxels
        The noisy measurements, shape (504, 5).
    response
        The true filters, shape (25, 5): row ``d`` holds each voxel's weight at lag ``d``.
    signal
        The measurements without their noise, shape (504, 5).
    """

    stimulus: np.ndarray
    voxels: np.ndarray
    response: np.ndarray
    signal: np.ndarray


def simulated_fmri(*, noise: float = 0.8, random_state: Seed = 0) -> SimulatedFMRI:
    r"""Simulate the design of paper B: 5 voxels, over 7 periods of 72 steps.

    Voxel values are :math:`y_t = \sum_d w_d u_{t-d} + \varepsilon_t`, with Gaussian noise of
    standard deviation `noise`. The paper gives only the sizes, so the rest is our choice: the
    stimulus :math:`u_t` is on for the middle third of each period, and
    :math:`w_d \propto d^4 e^{-4d/p}` sums to 1 and peaks at lag :math:`p` = 2, 3, 4, 6 or 8.

    Examples
    --------
    >>> scans = simulated_fmri()
    >>> scans.voxels.shape, scans.response.argmax(axis=0).tolist()
    ((504, 5), [2, 3, 4, 6, 8])
    """
    one_period = np.repeat([0.0, 1.0, 0.0], 24)
    stimulus = np.tile(one_period, 7)
    lags = np.arange(25.0)[:, None]
    peak_lags = np.array([2, 3, 4, 6, 8])
    response = lags**4 * np.exp(-4 * lags / peak_lags)
    response /= response.sum(axis=0)
    convolutions = [np.convolve(stimulus, weights) for weights in response.T]
    signal = np.column_stack(convolutions)[: len(stimulus)]
    rng = np.random.default_rng(random_state)
    voxels = signal + _draw_gaussian_noise(noise, signal.shape, rng)
    return SimulatedFMRI(stimulus, voxels, response, signal)


def _is_stable(coefficients: Mapping[int, float]) -> bool:
    lags = np.array(list(coefficients), int)
    weights = np.array(list(coefficients.values()))
    return not is_explosive(lags, weights, MAX_STABLE_GROWTH_RATE)


def _draw_gaussian_noise(
    noise: float, shape: int | tuple[int, ...], rng: np.random.Generator
) -> np.ndarray:
    standard_deviation = check_range(noise, "noise", 0, math.inf, closed=True)
    return standard_deviation * rng.standard_normal(shape)


def _draw_student_innovations(rng: np.random.Generator, count: int) -> np.ndarray:
    # With 3 degrees of freedom, the variance is 3.
    return rng.standard_t(3, count) / math.sqrt(3)


def _draw_garch_innovations(rng: np.random.Generator, count: int) -> np.ndarray:
    innovations = []
    variance = 1.0
    for standard_normal in rng.standard_normal(count).tolist():
        innovation = math.sqrt(variance) * standard_normal
        innovations.append(innovation)
        variance = 0.05 + 0.15 * innovation * innovation + 0.8 * variance
    return np.array(innovations)


INNOVATION_SAMPLERS: dict[str, Callable[[np.random.Generator, int], np.ndarray]] = {
    "gaussian": np.random.Generator.standard_normal,
    "student": _draw_student_innovations,
    "garch": _draw_garch_innovations,
}
