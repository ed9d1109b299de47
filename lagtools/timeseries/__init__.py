"""The user's data on a regular time index: gaps, segments, aligned inputs and calendar cycles.

`build_segments` converts what the user passes into `Segment` objects, one for each recording.
`TimeSeriesData` concatenates segments into the one array from which lagged values are read.
"""

from .calendar_slots import (
    DAY_FIELDS,
    NO_SLOT,
    CalendarField,
    compute_day_numbers,
    has_daily_resolution,
    list_calendar_fields,
    locate_slots,
    parse_slot,
)
from .construction import (
    add_future_inputs,
    build_segment,
    build_segments,
    is_segment_list,
    mark_gaps,
)
from .cycles import (
    CALENDAR_CYCLES,
    Cycle,
    CycleLengths,
    find_calendar_cycles,
    format_cycle,
    is_harmonic_of,
)
from .data import TimeSeriesData
from .extremes import (
    MIN_EXTREME_Z_SCORE,
    SEPARATION_RATIO,
    compute_robust_threshold,
    flag_extreme_values,
    flag_separated_tail,
)
from .labels import PIVOT_HINT
from .matching import RELATIVE_TOLERANCE
from .regular_index import RegularIndex
from .segment import Segment, locate_start

__all__ = [
    "CALENDAR_CYCLES",
    "DAY_FIELDS",
    "MIN_EXTREME_Z_SCORE",
    "NO_SLOT",
    "PIVOT_HINT",
    "RELATIVE_TOLERANCE",
    "SEPARATION_RATIO",
    "CalendarField",
    "Cycle",
    "CycleLengths",
    "RegularIndex",
    "Segment",
    "TimeSeriesData",
    "add_future_inputs",
    "build_segment",
    "build_segments",
    "compute_day_numbers",
    "compute_robust_threshold",
    "find_calendar_cycles",
    "flag_extreme_values",
    "flag_separated_tail",
    "format_cycle",
    "has_daily_resolution",
    "is_harmonic_of",
    "is_segment_list",
    "list_calendar_fields",
    "locate_slots",
    "locate_start",
    "mark_gaps",
    "parse_slot",
]
