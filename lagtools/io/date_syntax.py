"""The spellings of dates, times of day and time zones."""

import re
from calendar import month_name

# Each month's name, as in "sep", "sept" and "september", and each quarter's first month.
MONTH_ABBREVIATIONS = {
    name[:length].lower(): name[:3].lower() for name in month_name[1:] for length in (3, 4, None)
}
MONTH_ABBREVIATIONS |= {"q1": "jan", "q2": "apr", "q3": "jul", "q4": "oct"}
MONTHS = [name[:3].lower() for name in month_name[1:]]

# Abbreviations that several regions use are taken as North America's.
UTC_OFFSETS = {
    "AST": "-04",
    "ADT": "-03",
    "EST": "-05",
    "EDT": "-04",
    "CST": "-06",
    "CDT": "-05",
    "MST": "-07",
    "MDT": "-06",
    "PST": "-08",
    "PDT": "-07",
    "AKST": "-09",
    "AKDT": "-08",
    "HST": "-10",
    "HDT": "-09",
    "Z": "+00",
    "UTC": "+00",
    "GMT": "+00",
    "BST": "+01",
    "CET": "+01",
    "CEST": "+02",
}

YEAR_PATTERN = r"(1[6-9]|20)\d\d"
ZONE_PATTERN = "|".join(UTC_OFFSETS)
# Such as 202401, 20240131, 2024.01 and 01.2024, but not the Unix time 1612010100.
DATE_CODE_PATTERN = (
    rf"(?!1[6-8]\d{{8}}){YEAR_PATTERN}\.?(0[1-9]|1[0-2])([0-3]\d(\d\d){{0,3}})?"
    rf"|[01]\d\.{YEAR_PATTERN}"
)

# Matches every line, as three groups that may be empty: date, time of day and UTC offset.
TIMESTAMP_PARTS = re.compile(
    r"(?m)^([^:\n]*|.*)"
    r"((?<!\d)\d\d?:\d\d?(?::\d\d(?:[.,]\d+)?)?(?: ?[APap][Mm])?|)"
    rf" ?({ZONE_PATTERN}|[-+]\d\d(?::?\d\d)?|) *$"
)
NUMERIC_DATE = re.compile(
    r"\d{1,4}([-/.])\d\d?\1\d{1,4}([ T][\d.]*)?"  # 2024-01-31, or 31.01.2024 12.30
    r"|\d{4}[-/]\d\d?"  # 2024-01
    r"|\d\d?[-/]\d{4}"  # 01/2024
)
NAMED_MONTH_DATE = re.compile(rf"(?=.*\d\d)(\d+ )*({'|'.join(MONTHS)})( \d+)*")
# A year and up to five two-digit fields, without separators.
COMPACT_DATE = re.compile(r"^(\d{4})(\d\d)?(\d\d)?(\d\d)?(\d\d)?(\d\d)?$")
IGNORED_WORDS = re.compile(
    r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*"
    r"|(?<=\d)(st|nd|rd|th|m|t)"  # ordinals, the M of 2024M01, and the T of ISO 8601
    r"|[年月日]"
)
DATE_TOKEN = re.compile(r"q[1-4]|\d+|[^\W\d]+")


def split_timestamp(cell: str) -> tuple[str, str, str]:
    """Return the date, the time of day and the UTC offset in `cell`, each "" if it is absent."""
    return TIMESTAMP_PARTS.findall(cell)[0]


def normalise_date(date: str) -> str:
    """Return `date` as numbers and month abbreviations, so that a few formats cover all spellings.

    Examples
    --------
    >>> [normalise_date(date) for date in ("Tue, January 2nd, 2024", "20240102", "2024Q3")]
    ['jan 2 2024', '2024 01 02', '2024 jul']
    """
    text = COMPACT_DATE.sub(r"\1 \2 \3 \4 \5 \6", date.strip().lower())
    tokens = DATE_TOKEN.findall(IGNORED_WORDS.sub(" ", text))
    return " ".join(MONTH_ABBREVIATIONS.get(token, token) for token in tokens)


def has_date_syntax(date: str) -> bool:
    """Return whether `date` is spelt as a date, even an impossible one such as 2024-13-45."""
    return bool(NUMERIC_DATE.fullmatch(date) or NAMED_MONTH_DATE.fullmatch(normalise_date(date)))
