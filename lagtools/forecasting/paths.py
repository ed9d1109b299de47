"""Simulate one member forward, along paths of errors that are resampled from its own."""

from collections.abc import Collection

import numpy as np

from ..core.dataset import Array, Integers
from .members import EXTRAPOLATION_MARGIN, FEEDBACK_MARGIN, EnsembleMember
from .weights import SMALLEST_POSITIVE

#: Beyond horizon 1 the errors are correlated, and are resampled in blocks of this many horizons.
BLOCK_LENGTH_IN_HORIZONS = 4


def draw_shocks(
    member: EnsembleMember, step_count: int, path_count: int, rng: np.random.Generator
) -> Array:
    """Return errors with mean 0, with a row for each step and a column for each path.

    The fit's own error is not drawn anew at each step. A fraction of the variance, 1/N each for the
    mean and the persistence, stays with a path throughout.
    """
    errors = member.errors.sample
    error_count = len(errors)
    horizon = member.training.dataset.horizon
    # Ranks spread evenly over 0..N+1 give the intervals their nominal coverage in small samples.
    quantiles = (np.arange(path_count) + 0.5) / path_count
    ranks = np.rint(quantiles * (error_count + 1) - 1).clip(0, error_count - 1).astype(int)

    block_length = 1 if horizon == 1 else BLOCK_LENGTH_IN_HORIZONS * horizon
    block_indices, offsets = np.divmod(np.arange(step_count), block_length)
    # Row 0 gives each path's persistent error, and the others the start of each of its blocks.
    starts = np.tile(member.errors.sorted_indices[ranks], (block_indices[-1] + 2, 1))
    starts = rng.permuted(starts, axis=1)

    persistent_fraction = min(len(member.lags) + 1, 2, error_count / 2) / error_count
    step_errors = errors.take(starts[block_indices + 1] + offsets[:, None], mode="wrap")
    shocks = np.sqrt(1 - persistent_fraction) * step_errors
    shocks += np.sqrt(persistent_fraction) * errors[starts[0]]
    return shocks - shocks.mean(axis=1, keepdims=True)


def simulate_paths(
    member: EnsembleMember,
    times: Integers,
    origin: int,
    shocks: Array,
    hidden_variables: Collection[int] = (),
) -> Array:
    """Fill in y at `times` one by one, on each path. Return the rows from `origin` on.

    `shocks` has a row for each time and a column for each path. The `hidden_variables` are inputs
    that are not known from `origin` on.
    """
    path_count = shocks.shape[1]
    start = times[0] - max(member.max_lag, 1)
    window = np.arange(start, times[-1] + 1)
    state = np.empty((len(member.used_variables), len(window), path_count))
    state[0] = member.imputed_values[0, window, None]
    for paths, variable_index in zip(state[1:], member.used_variables[1:], strict=True):
        last_known_time = origin - 1 if variable_index in hidden_variables else None
        values, deviations = member.impute_input(variable_index, window, last_known_time)
        is_imputed = deviations > 0
        noise_shape = (np.count_nonzero(is_imputed), path_count)
        noise = np.random.default_rng(variable_index).standard_normal(noise_shape)
        noise -= noise.mean(axis=1, keepdims=True)
        paths[:] = values[:, None]
        paths[is_imputed] += deviations[is_imputed, None] * noise

    state_indices = np.searchsorted(member.used_variables, member.variable_indices)
    offsets = state_indices * len(window) - member.lags
    flat_state = state.reshape(-1, path_count)
    for time, step_shocks in zip(times.tolist(), shocks, strict=True):
        if time in member.closed_times:
            flat_state[time - start] = flat_state[time - start - 1]
            continue
        inputs = flat_state.take(offsets + (time - start), axis=0).T
        margin = FEEDBACK_MARGIN if time > origin else EXTRAPOLATION_MARGIN
        flat_state[time - start] = member.predict_step(inputs, origin, margin) + step_shocks
    return state[0, origin - start :]


def compute_path_mean(member: EnsembleMember, paths: Array, shocks: Array, origin: int) -> Array:
    """Return the mean of `paths` in the data's units. If logged, it grows with their variance."""
    centre = paths.mean(axis=1, keepdims=True)
    deviations = paths - centre
    growth = np.vecdot(deviations, deviations) / (np.vecdot(shocks, shocks) + SMALLEST_POSITIVE)
    # Stop at the variance of the series itself, or a unit root would send the mean to infinity.
    step_variance = member.errors.variance
    variances = np.fmin(growth * step_variance, max(step_variance, 1))
    return inverse_transform_paths(member, centre, origin, variances)[0]


def inverse_transform_paths(
    member: EnsembleMember, paths: Array, origin: int, variance: Array | float = 0.0
) -> Array:
    """Return `paths` in the data's units, one a row. An expanding mean is frozen at `origin`."""
    data = member.data
    times = origin + np.arange(len(paths))
    known_times = times.clip(0, origin + data.dataset.horizon - 1)
    expanding_mean = data.decomposition.expanding_mean
    frozen_mean = expanding_mean.take(known_times, mode="clip")
    correction = (frozen_mean - expanding_mean.take(times, mode="clip")) / data.dataset.scales[0]
    return data.inverse_transform(paths.T + correction, times, variance)
