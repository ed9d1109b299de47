"""Sums of lagged products over all times, by fast Fourier transforms of short blocks.

`scipy.signal` has overlap-add convolution, but it returns every lag, and importing it takes
longer than a whole first selection.
"""

import numpy as np
from numpy import fft

from ..core.dataset import Array

#: This many values are transformed at a time, so that they stay in the processor's cache.
BATCH_SIZE = 32_768
MIN_BLOCK_SIZE = 256


def build_correlation_table(series: Array, max_lag: int) -> Array:
    """Return the sum over t of a[t] b[t + k] at index [a, b, max_lag + k], for abs(k) <= max_lag.

    a and b run over the rows of `series`, and then a constant 1. Each row must be 0 in its first
    and last `max_lag` values. The constant is summed from the time `max_lag` on.
    """
    variable_count, time_count = series.shape
    forward_sums = correlate_series(series, max_lag)
    totals = series.sum(axis=1)[:, None]

    table = np.empty((variable_count + 1, variable_count + 1, 2 * max_lag + 1))
    table[:-1, :-1, max_lag:] = forward_sums
    table[:-1, :-1, :max_lag] = forward_sums.swapaxes(0, 1)[..., :0:-1]
    table[-1, :-1] = totals
    table[:-1, -1] = totals
    table[-1, -1] = time_count - max_lag
    return table


def correlate_series(series: Array, max_lag: int) -> Array:
    """Return the sum over t of a[t] b[t + k] for each two rows of `series`, for k = 0..max_lag.

    Each block of a is correlated with the same block of b and the next. The transform of those two
    together follows from each one's own, as a shift by half the length negates the odd frequencies.
    """
    variable_count, time_count = series.shape
    block_size = max(1 << max_lag.bit_length(), MIN_BLOCK_SIZE)
    batch_size = max(BATCH_SIZE, block_size)
    shift_signs = (-1.0) ** np.arange(block_size + 1)
    cross_spectra = np.zeros((variable_count, variable_count, block_size + 1), complex)
    for start in range(0, time_count, batch_size):
        batch = series[:, start : start + batch_size + block_size]
        block_count = int(np.ceil(min(batch_size, batch.shape[1]) / block_size))
        padded = np.zeros((variable_count, (block_count + 1) * block_size))
        padded[:, : batch.shape[1]] = batch
        spectra = fft.rfft(padded.reshape(variable_count, -1, block_size), 2 * block_size)
        pair_spectra = shift_signs * spectra[:, 1:]
        pair_spectra += spectra[:, :-1]
        cross_spectra += np.vecdot(spectra[:, None, :-1].mT, pair_spectra.mT)
    return fft.irfft(cross_spectra)[..., : max_lag + 1]
