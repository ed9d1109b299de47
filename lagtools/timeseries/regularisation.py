"""Find the regular index that fits the user's times, and the position of each time on it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries import offsets

from .arrays import MAX_STEP_COUNT, Integers, Mask
from .frequency import generate_reference_steps, generate_steps
from .labels import sample_labels
from .regular_index import DAY, MAX_TIME_DEVIATION, RegularIndex

MAX_STEPS_PER_VALUE = 1000  # so that one mistyped time cannot allocate a huge array of gaps
MIN_STEP_COMPARISON_COUNT = 6  # fewer times may all be separated by gaps by chance


@dataclass(frozen=True)
class IndexFit:
    """How well one candidate index fits sorted times."""

    regular_index: RegularIndex
    positions: Integers
    is_off_grid: Mask  # too far from its label, or at the same label as the previous time
    is_exact: bool
    mean_deviation: float

    @property
    def sort_key(self) -> tuple[bool, bool, float]:
        """A key that is smallest for a valid fit, then an exact one, then the closest."""
        return bool(self.is_off_grid.any()), not self.is_exact, self.mean_deviation


def infer_regular_index(
    times: pd.Index, name: str, reference: RegularIndex | None = None
) -> tuple[RegularIndex, Integers | slice]:
    """Return the regular index of distinct `times`, and their positions on it.

    Parameters
    ----------
    times
        The result of `convert_to_times`, in any order.
    name
        The name of the series, for error messages.
    reference
        The index of other data from the same process. If it has the same kind of labels, `times`
        must have its step.

    Returns
    -------
    regular_index
        Position 0 is the earliest time.
    positions
        ``slice(None)`` if the times are exactly the labels from position 0, in order.
    """
    sorted_times = times if times.is_monotonic_increasing else times.sort_values()
    if reference and (reference.is_positional or not reference.is_compatible_with(times)):
        reference = None

    fits = []
    for candidate in _generate_candidates(sorted_times, reference):
        if _has_identical_labels(candidate, times):
            return candidate, slice(None)
        fit = _fit_index(candidate, sorted_times)
        fits.append(fit)
        if fit.is_exact and not fit.is_off_grid.any():
            break
    best = min(fits, key=lambda fit: fit.sort_key)

    _check_span(sorted_times, best.positions, name)
    _check_on_grid(sorted_times, best, name)
    if reference:
        _check_step_not_longer(times, best.positions, name)
    if sorted_times is times:
        return best.regular_index, best.positions
    return best.regular_index, best.positions[sorted_times.get_indexer(times)]


def _generate_candidates(times: pd.Index, reference: RegularIndex | None) -> Iterator[RegularIndex]:
    """Yield the plausible indexes of sorted times, the most specific first."""
    time_zone = getattr(times, "tz", None)
    local_times = times if time_zone is None else times.tz_localize(None)
    if reference:
        steps = generate_reference_steps(local_times, reference)
    else:
        steps = generate_steps(local_times, getattr(times, "freq", None))

    for step in steps:
        if isinstance(step, offsets.BaseOffset):
            yield RegularIndex(_find_calendar_origin(local_times[0], step), step, time_zone)
        elif time_zone is None:
            yield RegularIndex(_estimate_origin(times, step), step)
        else:
            # Across a change of daylight saving time, days are usually regular in local time,
            # and hours in UTC.
            is_whole_days = not step % DAY
            for is_local in (is_whole_days, not is_whole_days):
                naive_times = local_times if is_local else times.tz_convert(None)
                yield RegularIndex(_estimate_origin(naive_times, step), step, time_zone, is_local)


def _find_calendar_origin(first_time: pd.Timestamp, step: offsets.BaseOffset) -> pd.Timestamp:
    """Return the date on the calendar offset, such as a month end, nearest to `first_time`."""
    labels = [first_time + shift * step.base for shift in (0, -1, 1)]
    return min(labels, key=lambda label: abs(label - first_time))


def _estimate_origin(times: pd.Index, step: Any) -> Any:
    """Return the label of the first time, which may itself be early or late.

    The index passes exactly through the time that has the median deviation.
    """
    sample = sample_labels(times)
    step_counts = np.asarray((sample - sample[0]) / step)
    deviations = step_counts - np.rint(step_counts)
    median_index = np.argsort(deviations)[len(deviations) // 2]
    median_time = sample[[median_index]].item()  # a Python scalar, not a NumPy one
    return median_time - round(step_counts[median_index]) * step


def _has_identical_labels(candidate: RegularIndex, times: pd.Index) -> bool:
    """Return whether `times` are the labels of `candidate`, from position 0 and without gaps."""
    # A declared frequency saves the comparison, unless pandas may have applied it in UTC.
    is_in_local_time = candidate.time_zone and candidate.is_local
    if candidate.step == getattr(times, "freq", None) and not is_in_local_time:
        return True
    return candidate.get_labels(0, len(times)).equals(times)


def _fit_index(candidate: RegularIndex, times: pd.Index) -> IndexFit:
    positions, deviations = candidate.find_nearest(times)
    is_repeated = np.diff(positions, prepend=-1) == 0
    is_off_grid = (abs(deviations) >= MAX_TIME_DEVIATION) | is_repeated
    # Fixed steps all tie, after any valid calendar step, so the first and roundest is preferred.
    mean_deviation = abs(deviations).mean() if candidate.has_calendar_step else MAX_TIME_DEVIATION
    is_exact = not deviations.any()
    return IndexFit(candidate, positions, is_off_grid, is_exact, mean_deviation)


def _check_span(times: pd.Index, positions: Integers, name: str) -> None:
    """Reject an index that is nearly all gap, or whose longest gap isolates a few values."""
    differences = np.diff(positions, prepend=0)
    split = int(differences.argmax())
    span = positions[-1]
    smaller_side_count = min(split, len(times) - split)
    isolates_values = differences[split] > max(span / 2, MAX_STEPS_PER_VALUE * smaller_side_count)
    is_too_long = span >= min(MAX_STEP_COUNT, MAX_STEPS_PER_VALUE * len(times))
    if isolates_values or is_too_long:
        raise ValueError(
            f"{name} spans {span:,} steps, with no value between {times[split - 1]} and "
            f"{times[split]}; the limit is {MAX_STEPS_PER_VALUE:,} steps per value, and "
            f"{MAX_STEP_COUNT:,} in total. Drop a mistyped time, or give a list of recordings: "
            f"[{name}.sort_index().iloc[:{split}], {name}.sort_index().iloc[{split}:]]."
        )


def _check_on_grid(times: pd.Index, fit: IndexFit, name: str) -> None:
    if not fit.is_off_grid.any():
        return
    regular_index = fit.regular_index
    raise ValueError(
        f"The times of {name} are irregular: {times[fit.is_off_grid.argmax()]} has no step "
        f"({regular_index.duration or regular_index.step}) of its own. "
        f"Use {regular_index.format_resampling_code(name)}.dropna(), or "
        f"if each row is one step, {name}.sort_index().reset_index(drop=True)."
    )


def _check_step_not_longer(times: pd.Index, positions: Integers, name: str) -> None:
    """Reject times of which no two are consecutive at the step of the reference."""
    if len(times) >= MIN_STEP_COMPARISON_COUNT and np.diff(positions).min() > 1:
        regular_index, _ = infer_regular_index(times, name)
        code = regular_index.format_resampling_code("other")
        raise ValueError(f"{name} has a longer step than the other data; make those {code}.")
