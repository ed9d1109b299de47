"""Compiled loops over all pairs of examples, in linear memory. Importing this module imports numba.

Both loops take the pairs one diagonal at a time: the times ``(t, t + shift)`` for a fixed shift.
Along a diagonal the distances at lag d are those at lag 0, offset by d, so each is computed once.
Inner loops run over slices from index 0, which lets the compiler vectorise them.

`values` is a standardised series, and `is_usable` marks the times at which it and all its lags are
observed.
"""

import heapq

import numpy as np

from ..core.dataset import Array, Integers, Mask
from .jit import compile_lazily

#: Entries of the table of bins, in a standard deviation. They must be closer than any two edges.
LOOKUP_RESOLUTION = 1024


@compile_lazily
def compute_pair_histograms(
    values: Array,
    is_usable: Mask,
    edges: Array,
    kept_lags: Integers,
    trial_lags: Integers,
    shifts: Integers,
) -> Integers:
    """Count the pairs at some `shifts` by the bins of their output and of two input distances.

    Each row of `trial_lags` holds two lags and gets one histogram, as one increment then serves
    both. An input distance is the largest over the `kept_lags` and one trial lag.
    """
    first = np.argmax(is_usable)
    bin_count = len(edges) + 1
    histograms = np.zeros((len(trial_lags), (bin_count + 1) * bin_count * bin_count), np.int64)
    bins = np.empty(len(values), np.uint8)
    kept_bins = np.empty(len(values), np.uint8)
    row_offsets = np.empty(len(values), np.uint16)
    cells = np.empty(len(values), np.uint16)

    # The table gives a distance's bin, or the one before it.
    table_distances = np.arange(LOOKUP_RESOLUTION * edges[-1] + 1) / LOOKUP_RESOLUTION
    bin_table = np.searchsorted(edges, table_distances).astype(np.uint8)
    upper_edges = np.append(edges, np.inf)

    for shift in shifts:
        later_values = values[shift:]
        for t in range(len(later_values)):
            distance = abs(later_values[t] - values[t])
            table_bin = bin_table[np.uint32(min(distance * LOOKUP_RESOLUTION, len(bin_table) - 1))]
            bins[t] = table_bin + np.uint8(upper_edges[table_bin] < distance)

        pair_count = len(values) - first - shift
        output_bins = bins[first:]
        is_earlier_usable = is_usable[first:]
        is_later_usable = is_usable[first + shift :]
        for t in range(pair_count):
            # Unusable pairs go to a spare row, which is quicker than a branch in the loops below.
            row = output_bins[t] if is_earlier_usable[t] & is_later_usable[t] else bin_count
            row_offsets[t] = bin_count * bin_count * row
            kept_bins[t] = 0
        for lag in kept_lags:
            lag_bins = bins[first - lag :][:pair_count]
            np.maximum(kept_bins[:pair_count], lag_bins, kept_bins[:pair_count])

        for trial_index in range(len(trial_lags)):
            first_lag_bins = bins[first - trial_lags[trial_index, 0] :]
            second_lag_bins = bins[first - trial_lags[trial_index, 1] :]
            histogram = histograms[trial_index]
            for t in range(pair_count):
                first_bin = max(kept_bins[t], first_lag_bins[t])
                second_bin = max(kept_bins[t], second_lag_bins[t])
                cells[t] = row_offsets[t] + bin_count * first_bin + second_bin
            for t in range(pair_count):
                histogram[cells[t]] += 1
    return histograms.reshape(len(trial_lags), bin_count + 1, bin_count, bin_count)[:, :bin_count]


@compile_lazily
def find_largest_quotients(
    values: Array, is_usable: Mask, max_order: int, count: int, min_distance: float
) -> Array:
    """Return the `count` largest Lipschitz quotients (columns) for each order from 1 (rows).

    Pairs whose inputs are within `min_distance` are left out. A missing quotient is 0.
    """
    first = np.argmax(is_usable)
    heaps = [[0.0] * count for _ in range(max_order)]
    for shift in range(1, len(values) - first):
        squares = (values[shift:] - values[:-shift]) ** 2
        output_squares = np.zeros(len(squares) - first)
        for t in range(len(output_squares)):
            if is_usable[first + t] & is_usable[first + shift + t]:
                output_squares[t] = squares[first + t]

        input_squares = np.zeros(len(output_squares))
        for order_index, heap in enumerate(heaps):
            lag_squares = squares[first - order_index - 1 :]
            smallest = heap[0]
            for t in range(len(input_squares)):
                input_squares[t] += lag_squares[t]
                is_larger = output_squares[t] > smallest * input_squares[t]
                if is_larger and input_squares[t] > min_distance**2:
                    heapq.heappushpop(heap, output_squares[t] / input_squares[t])
                    smallest = heap[0]
    return np.sqrt(np.array(heaps))
