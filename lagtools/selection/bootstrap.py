"""Repeat a selection on resamples of the examples, by the circular block bootstrap."""

from dataclasses import replace
from typing import cast

import numpy as np

from ..core.checks import check_integer
from ..core.dataset import Array
from ..core.evaluation import SearchContext
from ..core.selector import Selector
from ..models.gram import GramDataset


def compute_selection_frequencies(
    selector: Selector,
    context: SearchContext,
    resample_count: int,
    block_size: int | None,
    random_state: int,
) -> Array:
    """Return the fraction of the resamples in which each candidate is selected.

    A `block_size` of None is the cube root of the number of examples, which is the usual rate for
    a block bootstrap, or twice the horizon if that is more.
    """
    dataset = cast(GramDataset, context.dataset)
    times = dataset.observed_rows.exclude(dataset.warm_up_times).times
    row_count = len(times)
    rng = np.random.default_rng(check_integer(random_state, "random_state", minimum=0))
    if block_size is None:
        block_size = max(round(row_count ** (1 / 3)), min(2 * dataset.horizon, row_count // 2))
    if check_integer(block_size, "block") > row_count // 2:
        raise ValueError(
            f"block is {block_size}; with {row_count} examples, use at most {row_count // 2}."
        )

    counts = np.zeros(len(dataset.terms))
    for _ in context.track_progress(
        range(check_integer(resample_count, "resamples")), "Resampling"
    ):
        starts = np.sort(rng.integers(row_count, size=round(row_count / block_size)))
        # A block that runs past the end continues from the start.
        indices = (starts[:, None] + np.arange(block_size)).ravel() % row_count
        result = selector.select(replace(context, dataset=dataset.resample(times[indices])))
        counts[list(result.columns)] += 1
    return counts / resample_count
