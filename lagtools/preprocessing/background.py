"""The specification of a series' preprocessing."""

from collections import Counter
from dataclasses import KW_ONLY, asdict, dataclass
from typing import Any

from ..core.checks import check_integer, check_range
from ..models.checks import check_option
from ..timeseries import CALENDAR_CYCLES, Cycle, format_cycle, parse_slot

MAX_DISPLAYED_SLOT_COUNT = 3


@dataclass(frozen=True)
class Background:
    r"""The preprocessing of a series: a log transform, deterministic terms and a list of outliers.

    The lags describe the remainder :math:`z_t`:

    .. math:: z_t = g(y_t) - b_t, \qquad
              b_t = \text{level} + \text{trend} + \text{shifts} + \text{calendar} + \text{seasons}

    It names the terms, and holds no coefficients: those are found by least squares on the data
    that it is used with. The same terms are removed from each input. ``Background()`` is the mean.

    Parameters
    ----------
    log
        Whether :math:`g` is the logarithm. Inputs keep their scale.
    trend
        Whether there is a linear trend.
    seasons
        Pairs of a cycle and its number of harmonics; half its length gives a mean for each step.
        A cycle is a length in steps, or ``"daily"``, ``"weekly"`` or ``"yearly"`` on the local
        clock, or ``"monthly"`` or ``"quarterly"`` for a year of such steps.
    shifts
        The label of the first value after each level shift; dates are given as text.
    levels
        Whether each recording has its own mean. A training recording is recognised by its prefix:
        the same values, through 15 changes or to its end. Any other is given the mean of its own
        earlier values.
    outliers
        For each value to mask as a gap: the name of its input (None for the series itself), its
        label, and the value. It is masked only where the data has that value at that time.
    calendar
        The calendar slots that each have an indicator among the terms. A slot is named as in
        ``"day 1"``, ``"last day"``, ``"24 December"``, ``"December"``, ``"Sunday"``, ``"17:00"`` or
        ``"Sunday 17:00"``, on the local clock; or, without dates, as in ``"step 0 of 24"``.
    always_zero, never_observed
        The slots in which `y` is closed. It is predicted to be 0 in the first kind, with no noise,
        and forecasts skip the second. A lag that falls in either reads the last open value.

    Examples
    --------
    >>> import json, lagtools as lt
    >>> background = lt.Background(log=True, trend=True, seasons=[("monthly", 6)])
    >>> print(background)
    log scale, trend, monthly pattern
    >>> lt.Background(**json.loads(json.dumps(background.to_dict()))) == background
    True
    """

    _: KW_ONLY
    log: bool = False
    trend: bool = False
    seasons: tuple[tuple[Cycle, int], ...] = ()
    shifts: tuple[Any, ...] = ()
    levels: bool = False
    outliers: tuple[tuple[str | None, Any, float], ...] = ()
    calendar: tuple[str, ...] = ()
    always_zero: tuple[str, ...] = ()
    never_observed: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        seasons = tuple(
            (check_cycle(cycle), check_integer(harmonic_count, "harmonics"))
            for cycle, harmonic_count in dict(self.seasons).items()
        )
        object.__setattr__(self, "seasons", seasons)
        object.__setattr__(self, "shifts", tuple(self.shifts))
        object.__setattr__(self, "outliers", tuple(map(tuple, self.outliers)))
        for field_name in ("calendar", "always_zero", "never_observed"):
            object.__setattr__(self, field_name, check_slots(getattr(self, field_name)))

    def to_dict(self) -> dict[str, Any]:
        """Return the fields, for `json.dump`. The `background` argument of any call takes them."""
        return asdict(self)

    @property
    def terms(self) -> list[str]:
        """A phrase for the scale, if it is not the data's own, and for each deterministic term."""
        phrases = []
        if self.log:
            phrases.append("log scale")
        if self.trend:
            phrases.append("trend")
        phrases += [f"{format_cycle(cycle)} pattern" for cycle, _ in self.seasons]
        phrases += [f"shift at {label}" for label in self.shifts]
        if self.levels:
            phrases.append("a level for each recording")
        slot_groups = {
            "calendar effects": self.calendar,
            "always zero": self.always_zero,
            "never observed": self.never_observed,
        }
        phrases += [
            f"{kind} ({format_slots(slots)})" for kind, slots in slot_groups.items() if slots
        ]
        return phrases

    @property
    def set_aside(self) -> list[str]:
        """A phrase for the masked outliers of the series, and of each input that has any."""
        phrases = []
        for name, count in Counter(name for name, _, _ in self.outliers).items():
            noun = "value" if count == 1 else "values"
            owner = "" if name is None else f" of {name}"
            phrases.append(f"{count:,} {noun}{owner} set aside")
        return phrases

    def __str__(self) -> str:
        return "; ".join([", ".join(self.terms) or "the mean", *self.set_aside])


def check_cycle(cycle: Any) -> Cycle:
    """Return the name of a calendar cycle in lower case, or a length of at least 2 as a float."""
    if isinstance(cycle, str):
        names = {name: name for name in CALENDAR_CYCLES}
        return check_option(cycle, "A cycle", names, ", or a length in steps")
    return check_range(cycle, "A cycle", 2, float("inf"), closed=True)


def check_slots(names: Any) -> tuple[str, ...]:
    """Return the distinct calendar slots in `names`, or one name, in their standard spelling."""
    slots = map(parse_slot, [names] if isinstance(names, str) else names)
    return tuple(dict.fromkeys(field.format_key(key) for field, key in slots))


def format_slots(names: tuple[str, ...]) -> str:
    """Return the first few slots, and the number of the others."""
    if len(names) <= MAX_DISPLAYED_SLOT_COUNT + 1:
        return ", ".join(names)
    other_count = len(names) - MAX_DISPLAYED_SLOT_COUNT
    return f"{', '.join(names[:MAX_DISPLAYED_SLOT_COUNT])} and {other_count} more"


def has_deterministic_terms(background: Background) -> bool:
    """Return whether `background` has any term besides the mean."""
    has_indicators = background.shifts or background.calendar or background.levels
    return bool(background.trend or background.seasons or has_indicators)


MEAN_ONLY = Background()
