"""What the two papers report, as printed. Nothing here is computed.

Paper A is Goutte (1997), "Lag space estimation in time series modelling". Paper B is Goutte (1997),
on extracting the relevant delays. Errata are recorded beside the printed values, which are kept.

Examples
--------
>>> row = result("A", "fraser", "linear", "ng")
>>> row.inputs, row.training, row.estimate, row.validation
(19, 0.0449, 0.0518, 0.0444)
"""

from dataclasses import asdict, dataclass, replace
from math import nan
from types import MappingProxyType
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Result:
    """One published row. An error that the paper does not give is NaN.

    Attributes
    ----------
    paper
        ``"A"`` or ``"B"``.
    experiment
        ``"henon"``, ``"noisy henon"`` or ``"fraser"``.
    model
        ``"linear"``, ``"kernel"`` or ``"mlp"``.
    method
        ``"ng"``, ``"erd"``, ``"delta"``, ``"ng, first six"`` or ``"ng, eliminated"``.
    lags
        The selected lags.
    inputs
        Their number, as the paper counts it.
    training
        The mean squared error in training, which paper B calls "MSE".
    estimate
        The estimate of the generalisation error.
    validation
        The mean squared error in validation, which paper B calls "generalisation".
    note
        An erratum for the row, or how we read it from the text.
    read_as
        Pairs of a field and its corrected value, where the decimal point is misprinted.
    """

    paper: str
    experiment: str
    model: str
    method: str
    lags: tuple[int, ...]
    inputs: int
    training: float
    estimate: float
    validation: float
    note: str = ""
    read_as: tuple[tuple[str, float], ...] = ()


#: The lags that both papers report from the δ-test on the Fraser River.
FRASER_DELTA_LAGS = (1, 2, 4, 7, 8, 11)

_LINEAR_NG_LAGS = (1, 2, 4, 5, 6, 7, 10, 11, 12, 13, 16, 23, 24, 25, 26, 35, 43, 48, 49)
_KERNEL_NG_LAGS = (1, 2, 3, 4, 6, 7, 8, 10, 11, 13, 19, 24, 26, 27)
_MLP_NG_LAGS = (1, 2, 3, 4, 7, 10, 11, 23)
_LINEAR_ERD_LAGS = (1, 2, 4, 5, 6, 7, 10, 11, 23, 26, 35, 48)
_EVEN_LAGS = (2, 4, 6, 8, 10, 12)

# fmt: off
#: Every published row.
RESULTS = (
    Result("A", "henon", "linear", "ng", _EVEN_LAGS, 6, 0.361, 0.380, 0.365),
    Result("A", "henon", "linear", "delta", (2, 4), 2, 0.429, 0.431, 0.454),
    Result("A", "henon", "kernel", "ng", (2, 4), 2, 0.000, 0.000, 0.000),
    Result("A", "henon", "kernel", "delta", (2, 4), 2, 0.000, 0.000, 0.000),

    Result("A", "noisy henon", "linear", "ng", (*_EVEN_LAGS, 20), 7, 0.408, 0.414, 0.383),
    Result("A", "noisy henon", "linear", "delta", (2, 4), 2, 0.475, 0.477, 0.453),
    Result("A", "noisy henon", "kernel", "ng", (2, 4, 6), 3, 0.095, 0.117, 0.025),
    Result("A", "noisy henon", "kernel", "delta", (2, 4), 2, 0.145, 0.158, 0.027),

    Result("A", "fraser", "linear", "ng", _LINEAR_NG_LAGS, 19, 0.0449, 0.0518, 0.0444),
    Result("A", "fraser", "linear", "delta", FRASER_DELTA_LAGS, 6, 0.0696, 0.0724, 0.0618),
    Result("A", "fraser", "kernel", "ng", _KERNEL_NG_LAGS, 14, 0.0220, 0.0635, 0.0566),
    Result("A", "fraser", "kernel", "delta", FRASER_DELTA_LAGS, 6, 0.0432, 0.0693, 0.0537),
    Result("A", "fraser", "mlp", "ng", _MLP_NG_LAGS, 9, 0.0381, 0.0562, 0.0439,
           "The text lists 8 lags, but counts 9 inputs and 56 parameters."),
    Result("A", "fraser", "mlp", "delta", FRASER_DELTA_LAGS, 6, 0.0490, 0.0643, 0.0487),
    Result("A", "fraser", "linear", "ng, first six", _LINEAR_NG_LAGS[:6], 6, 0.1, nan, 0.1,
           "The text says only that training and generalisation errors are around 0.1."),
    Result("A", "fraser", "mlp", "ng, eliminated", (1, 2, 3, 11), 5, 0.0423, 0.0542, 0.0425,
           "Deleting lags 4, 7, 10 and 23 from the 8 listed leaves 4; the text counts 5."),

    Result("B", "fraser", "linear", "erd", _LINEAR_ERD_LAGS, 12, 0.0529, nan, 0.0439),
    Result("B", "fraser", "linear", "delta", FRASER_DELTA_LAGS, 6, 0.0680, nan, 0.0609),
    Result("B", "fraser", "kernel", "erd", (1, 2, 4, 7, 11, 13), 6, 0.0389, nan, 0.0547),
    Result("B", "fraser", "kernel", "delta", FRASER_DELTA_LAGS, 6, 0.0441, nan, 0.0530),
    Result("B", "fraser", "mlp", "erd", (1, 2, 4, 7, 11, 23), 6, 0.0425, nan, 0.488,
           "Table 2 reads 0.488, evidently for 0.0488.", (("validation", 0.0488),)),
    Result("B", "fraser", "mlp", "delta", FRASER_DELTA_LAGS, 6, 0.452, nan, 0.627,
           "Table 2 reads 0.452 and 0.627, evidently for 0.0452 and 0.0627.",
           (("training", 0.0452), ("validation", 0.0627))),
)
# fmt: on

#: The figures in paper A's text.
PAPER_A = MappingProxyType(
    {
        "alpha": 0.99,  # Given as an example; the value used is not stated.
        "henon_lags": (2, 4),
        "henon_training": 1000,
        "henon_validation": 10_000,
        "henon_noise": 0.2,
        "fraser_length": 946,
        "fraser_training": 315,
        "fraser_validation": 631,
        "fraser_span": ("March 1913", "December 1990"),
        "fraser_months_between_peaks": (11, 13),
        "figure_1_span": ("June 1921", "October 1929"),
        "figure_1_first_value": 100,
        "hidden_units": 5,
        "examples_by_largest_lag": ((1, 314), (12, 303), (30, 285)),
        "mlp_parameters_by_inputs": ((12, 71),),
        "mlp_ng_parameters": 56,
        "mlp_delta_parameters": 41,
        "eliminated_lags": (4, 7, 10, 23),
    }
)

#: The figures in paper B's text.
PAPER_B = MappingProxyType(
    {
        "henon_lags": (1, 2),
        "henon_training": 500,
        "henon_validation": 10_000,
        "henon_test": 10_000,
        "henon_noise": 0.1,  # See SLIPS.
        "henon_noisy_kernel_extra_lag": 3,
        "f_inclusion_quantile": 0.99,
        "fraser_length": 946,
        "fraser_training": 473,  # "Half the data".
        "fraser_span": ("March 1913", "December 1990"),
        "fraser_months_between_peaks": (11, 13),
        "fmri_length": 504,
        "fmri_periods": 7,
        "fmri_voxels": 5,
        "fmri_training": 360,
        "fmri_test": 144,
        "fmri_fixed_filter_lags": 7,
        "fmri_lag_count_range": (1, 4),
        "fmri_lag_range": (1, 22),
        "fmri_voxel_3_lags": (1,),
    }
)

#: What paper B's text says of its Table 1 (the Hénon map), which is lost in our copy.
TABLE_1_CLAIMS = (
    "With the linear model, every forward selection method beats the δ-test.",
    "With the linear model, the forward selection methods perform much alike.",
    "With the linear model, ERD tends to keep fewer lags than the other forward methods.",
    "On clean data, the kernel captures the map under every method.",
    "On noisy data, F-inclusion gives the kernel far too many lags.",
    "On noisy data, the other methods give the kernel one extra lag, 3.",
    "That extra lag lowers both the training error and the test error.",
)

#: Errata and omissions that belong to no single row.
SLIPS = (
    "Both papers start the Fraser series in March 1913. Its 946 months end in December 1990, so it "
    "starts in March 1912, and value 100 is June 1920, not June 1921.",
    "The river has been regulated since 1952, so both papers validate mostly on a changed regime.",
    "Paper B gives no level for ERD's t-test.",
    "The symbol for paper B's Hénon noise is illegible in our copy: 0.1 may be a standard "
    "deviation, a variance or a ratio.",
)


def result(paper: str, experiment: str, model: str, method: str, *, mended: bool = False) -> Result:
    """Return one published row: as printed, or with its decimal points corrected if `mended`.

    Examples
    --------
    >>> result("B", "fraser", "mlp", "erd").validation
    0.488
    >>> result("B", "fraser", "mlp", "erd", mended=True).validation
    0.0488
    """
    rows = _filter_results(paper=paper, experiment=experiment, model=model, method=method)
    return _apply_errata(rows[0]) if mended else rows[0]


def table(
    paper: str | None = None,
    experiment: str | None = None,
    model: str | None = None,
    method: str | None = None,
    *,
    mended: bool = False,
) -> pd.DataFrame:
    """Return the published rows that match: as printed, or with their errata corrected if `mended`.

    The columns are the fields of `Result`, up to ``note``.

    Examples
    --------
    >>> table("A", "fraser", "kernel")[["method", "inputs", "validation"]]
      method  inputs  validation
    0     ng      14      0.0566
    1  delta       6      0.0537
    """
    rows = _filter_results(paper=paper, experiment=experiment, model=model, method=method)
    if mended:
        rows = [_apply_errata(row) for row in rows]
    return pd.DataFrame(map(asdict, rows)).drop(columns="read_as")


def _filter_results(**filters: str | None) -> list[Result]:
    """Return the rows whose fields equal the `filters` that are not None."""
    rows = list(RESULTS)
    for field, value in filters.items():
        if value is None:
            continue
        valid_values = sorted({getattr(row, field) for row in rows})
        if value not in valid_values:
            raise ValueError(
                f"No such row is published with {field}={value!r}: use one of {valid_values}."
            )
        rows = [row for row in rows if getattr(row, field) == value]
    return rows


def _apply_errata(row: Result) -> Result:
    corrections: dict[str, Any] = dict(row.read_as)
    return replace(row, **corrections)
