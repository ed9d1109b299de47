"""Simulated non-linear autoregressions, and noise."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

import lagtools as lt
from benchmarks.recovery import Lags

LENGTH = 200
BURN_IN_LENGTH = 300
NOISES = ("gaussian", "student", "garch", "rare counts")


@dataclass(frozen=True)
class Process:
    """The next value is `mean` of the values at `lags`, plus Gaussian noise."""

    kind: str
    formula: str
    lags: Lags
    mean: Callable[..., float]
    noise_std: float = 1.0

    def simulate_series(self, random: np.random.Generator) -> np.ndarray:
        """Return `LENGTH` values."""
        y = (self.noise_std * random.standard_normal(BURN_IN_LENGTH + LENGTH)).tolist()
        for time in range(max(self.lags), len(y)):
            y[time] += self.mean(*(y[time - lag] for lag in self.lags))
        return np.array(y[BURN_IN_LENGTH:])

    def simulate_with_trend(self, random: np.random.Generator) -> np.ndarray:
        """Return `LENGTH` values plus a linear trend that rises by eight standard deviations."""
        y = self.simulate_series(random)
        return y + np.linspace(0, 8 * y.std(), len(y))


def simulate_noise(noise: str, random: np.random.Generator) -> np.ndarray:
    """Return `LENGTH` uncorrelated values of one of `NOISES`."""
    if noise == "rare counts":
        return random.poisson(0.08, LENGTH).astype(float)
    return lt.datasets.autoregression({}, LENGTH, noise=noise, random_state=random)


def _compute_bump(x: float) -> float:
    return np.exp(-50 * x**2)


DESIGN = (
    Process("additive", "0.5 y₁ + 0.4 y₂", (1, 2), lambda a, b: 0.5 * a + 0.4 * b),
    Process(
        "additive",
        "(0.4 − 2 exp(−50 y₆²)) y₆ + (0.5 − 0.5 exp(−50 y₁₀²)) y₁₀",
        (6, 10),
        lambda a, b: (0.4 - 2 * _compute_bump(a)) * a + (0.5 - 0.5 * _compute_bump(b)) * b,
        0.1,
    ),
    Process(
        "additive",
        "0.5 y₁ + 0.42 |y₄| − 0.8 tanh y₉",
        (1, 4, 9),
        lambda a, b, c: 0.5 * a + 0.42 * abs(b) - 0.8 * np.tanh(c),
    ),
    Process(
        "threshold",
        "0.7 y₁ if y₃ < 0, else −0.6 y₁",
        (1, 3),
        lambda a, b: 0.7 * a if b < 0 else -0.6 * a,
    ),
    Process("product", "tanh(2 y₂ y₅)", (2, 5), lambda a, b: np.tanh(2 * a * b), 0.5),
)
HELD_OUT = (
    Process("additive", "−0.5 y₃ + 0.35 y₈", (3, 8), lambda a, b: -0.5 * a + 0.35 * b),
    Process(
        "additive",
        "sin 2y₂ + 1.5 / (1 + y₇²)",
        (2, 7),
        lambda a, b: np.sin(2 * a) + 1.5 / (1 + b**2),
        0.7,
    ),
    Process(
        "additive",
        "0.7 max(y₁, 0) − 0.4 y₅ + cos y₆",
        (1, 5, 6),
        lambda a, b, c: 0.7 * max(a, 0) - 0.4 * b + np.cos(c),
    ),
    Process(
        "threshold",
        "−0.5 y₂ if y₇ < 0.3, else 0.8 y₂",
        (2, 7),
        lambda a, b: -0.5 * a if b < 0.3 else 0.8 * a,
    ),
    Process(
        "threshold",
        "0.75 y₄ tanh(3 y₁)",
        (1, 4),
        lambda a, b: 0.75 * b * np.tanh(3 * a),
    ),
    Process("product", "1.2 sin y₃ sin y₈", (3, 8), lambda a, b: 1.2 * np.sin(a) * np.sin(b), 0.6),
    Process(
        "product",
        "0.4 y₁ + 2 y₄ y₆ / (1 + |y₄ y₆|)",
        (1, 4, 6),
        lambda a, b, c: 0.4 * a + 2 * b * c / (1 + abs(b * c)),
    ),
)
