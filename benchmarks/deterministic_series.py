"""Simulated autoregressions with deterministic terms and outliers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

import lagtools as lt

Segments = list[np.ndarray]


@dataclass(frozen=True)
class Setting:
    """A length and a calendar. With no `frequency`, lagtools is given the `season`.

    `scale` multiplies the size of every deterministic term and outlier.
    """

    name: str
    length: int
    frequency: str | None
    season: int
    scale: float = 1.0
    series_count: int = 30


class Components:
    """The components of one series, in standard deviations of its autoregression."""

    def __init__(
        self, setting: Setting, coefficients: dict[int, float], random: np.random.Generator
    ) -> None:
        self.length = setting.length
        self.scale = setting.scale
        self.coefficients = coefficients
        self.random = random
        self.clean = self.simulate_autoregression(self.length)
        times = np.arange(self.length)
        pattern = random.standard_normal(setting.season)
        pattern = (pattern - pattern.mean()) / pattern.std()
        self.season = self.scale * 2 * pattern[times % setting.season]
        self.trend = self.scale * 8 * times / self.length
        shift_time = random.integers(self.length // 5, 4 * self.length // 5)
        self.shift = np.where(times >= shift_time, self.scale * 4, 0)

    def simulate_autoregression(self, length: int) -> np.ndarray:
        """Return a new realisation of the autoregression, with a standard deviation of 1."""
        y = lt.datasets.autoregression(self.coefficients, length, random_state=self.random)
        return y / y.std()

    def draw_outliers(self, count: int, size: float) -> np.ndarray:
        """Return zeros, with `count` additive outliers of the given `size` and random signs."""
        signs = self.random.choice([-1, 1], count)
        indices = self.random.choice(self.length, count, replace=False)
        outliers = np.zeros(self.length)
        outliers[indices] = self.scale * size * signs
        return outliers


@dataclass(frozen=True)
class Scenario:
    """How to build a series from its components, and the `terms` that a user would see in it.

    The terms are among "log", "trend", "season", "shift" and "outliers".
    """

    simulate: Callable[[Components], Segments]
    terms: tuple[str, ...] = ()


def _simulate_growth(components: Components) -> Segments:
    logarithm = (components.clean + components.season) / 10 + components.trend / 4
    return [100 * np.exp(logarithm)]


def _simulate_segments(components: Components) -> Segments:
    means = 4 * components.scale * components.random.permutation(3)
    return [components.simulate_autoregression(components.length // 2) + mean for mean in means]


def _simulate_noise(noise: str, components: Components) -> Segments:
    random = components.random
    return [lt.datasets.autoregression({}, components.length, noise=noise, random_state=random)]


def _simulate_log_normal_autoregression(components: Components) -> Segments:
    length = 2 * components.length
    return [np.exp(lt.datasets.autoregression({1: 0.8}, length, random_state=components.random))]


def _simulate_autocorrelated_counts(components: Components) -> Segments:
    """A Poisson autoregression with a mean of 0.05 and a coefficient of 0.5 at lag 1."""
    counts = np.zeros(2 * components.length)
    for time in range(1, len(counts)):
        counts[time] = components.random.poisson(0.025 + 0.5 * counts[time - 1])
    return [counts]


RECOVERY_SCENARIOS = {
    "clean": Scenario(lambda c: [c.clean]),
    "season": Scenario(lambda c: [c.clean + c.season], ("season",)),
    "trend": Scenario(lambda c: [c.clean + c.trend], ("trend",)),
    "growth × season": Scenario(_simulate_growth, ("log", "trend", "season")),
    "shift": Scenario(lambda c: [c.clean + c.shift], ("shift",)),
    "one outlier": Scenario(lambda c: [c.clean + c.draw_outliers(1, 100)], ("outliers",)),
    "1% outliers": Scenario(
        lambda c: [c.clean + c.draw_outliers(c.length // 100, 12)], ("outliers",)
    ),
    "three recordings": Scenario(_simulate_segments),
    "trend + season + outlier": Scenario(
        lambda c: [c.clean + c.trend + c.season + c.draw_outliers(1, 100)],
        ("trend", "season", "outliers"),
    ),
}
NOISE_SCENARIOS = {
    "Gaussian": RECOVERY_SCENARIOS["clean"],
    "Student": Scenario(partial(_simulate_noise, "student")),
    "GARCH": Scenario(partial(_simulate_noise, "garch")),
    "log-normal": Scenario(lambda c: [np.exp(c.clean)], ("log",)),
    "rare counts": Scenario(lambda c: [c.random.poisson(0.05, c.length).astype(float)]),
    "with a trend": RECOVERY_SCENARIOS["trend"],
    "with a season": RECOVERY_SCENARIOS["season"],
    "with a shift": RECOVERY_SCENARIOS["shift"],
}
SKEWED_SCENARIOS = {
    "exp(AR(0.8))": Scenario(_simulate_log_normal_autoregression, ("log",)),
    "autocorrelated rare counts": Scenario(_simulate_autocorrelated_counts),
}
