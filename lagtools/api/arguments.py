"""Turn the user's options into the library's objects, and choose their defaults."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from ..core.checks import OptionError, check_range
from ..core.cross_validation import RollingOrigin
from ..core.estimators import FPE, FPER, NIC, LeaveOneOut, ModelSpecificEstimator
from ..core.evaluation import ErrorEstimator
from ..core.forward import ERD, NG, FInclusion, ForwardSelector
from ..core.linear import Linear
from ..core.model import Model
from ..core.selector import Selector
from ..models.checks import check_option
from ..models.gram import GramDataset
from ..models.kernel import Kernel
from ..models.mlp import MLP
from ..models.polynomial import Polynomial
from ..models.regressor import RegressorAdapter
from ..preprocessing.background import MEAN_ONLY, Background
from ..preprocessing.preprocessor import Preprocessor
from ..results.fit import Fit
from ..selection.settings import Stepwise
from ..timeseries import CycleLengths, Segment, TimeSeriesData, build_segments, find_calendar_cycles
from .candidates import list_candidates
from .validation import ValidationSet

Method = Stepwise | Selector

METHODS: dict[str, Method] = {
    "stepwise": Stepwise(),
    "erd": ERD(),
    "ng": NG(),
    "f-inclusion": FInclusion(),
}
ELIMINATION_METHODS = {"erd": ERD(), "ng": NG(alpha=1), "f-inclusion": FInclusion()}
MODELS = {"linear": Linear(), "polynomial": Polynomial(), "mlp": MLP(), "kernel": Kernel()}
ESTIMATORS = {"fpe": FPE(), "fper": FPER(), "nic": NIC(), "loo": LeaveOneOut(), "gpe": FPE()}
GENERAL_ESTIMATORS = "MFold(), RollingOrigin() or ValidationSet(y)"


def parse_method(method: Any) -> Method:
    """Return the method that the `method` argument of `select_lags` names."""
    if isinstance(method, Method):
        return method
    return check_option(method, "method", METHODS, ", or an object such as ERD(level=0.01)")


def parse_elimination_method(method: Any) -> ForwardSelector:
    """Return the forward method by whose criterion `eliminate` is to remove lags."""
    if not isinstance(method, ForwardSelector):
        return check_option(method, "method", ELIMINATION_METHODS)
    if {method.max_count, method.target_error, method.patience} != {None}:
        raise ValueError(
            f"method is {method!r}, but elimination has no use for max_count, target_error or "
            "patience; leave them out."
        )
    return method


def parse_model(model: Any) -> Model:
    """Return the model that the `model` argument names."""
    if isinstance(model, Model):
        return model
    if not isinstance(model, type) and hasattr(model, "get_params") and hasattr(model, "predict"):
        return RegressorAdapter(model)
    alternatives = ", an object such as Linear(), or a scikit-learn regressor"
    return check_option(model, "model", MODELS, alternatives)


def choose_default_estimator(model: Model, horizon: int) -> ErrorEstimator:
    """Return the model's first estimator, or rolling-origin folds if it has none."""
    # FPE assumes independent errors. Beyond one step they are correlated, and NIC allows for that.
    if horizon > 1 and "nic" in model.estimators:
        return ESTIMATORS["nic"]
    return ESTIMATORS[model.estimators[0]] if model.estimators else RollingOrigin()


def parse_estimator(estimator: Any, model: Model, horizon: int) -> ErrorEstimator | ValidationSet:
    """Return the estimator that the `estimator` argument names, if `model` supports it."""
    if estimator is None:
        return choose_default_estimator(model, horizon)
    if not isinstance(estimator, ErrorEstimator | ValidationSet):
        estimator = check_option(estimator, "estimator", ESTIMATORS, f", {GENERAL_ESTIMATORS}")
    if isinstance(estimator, ModelSpecificEstimator) and estimator.name not in model.estimators:
        supported = "".join(f"{name!r}, " for name in model.estimators)
        raise OptionError(
            f"{model!r} cannot supply {estimator.name!r}; use {supported}{GENERAL_ESTIMATORS}."
        )
    return estimator


def choose_default_background(method: Method, model: Model) -> str:
    """Return "auto" for the stepwise method, and "mean" for the papers' methods, as published.

    A scikit-learn regressor may need the values themselves, as counts or as positive numbers.
    """
    is_automatic = isinstance(method, Stepwise) and not isinstance(model, RegressorAdapter)
    return "auto" if is_automatic else "mean"


def parse_background(background: Any) -> Background | Literal["auto"]:
    """Return the preprocessing that the `background` argument names, or "auto" to choose one."""
    if isinstance(background, Background):
        return background
    if isinstance(background, Mapping) and background.keys() <= MEAN_ONLY.to_dict().keys():
        return Background(**background)
    options: dict[str, Background | Literal["auto"]] = {"mean": MEAN_ONLY, "auto": "auto"}
    return check_option(background, "background", options, ", a Background, or its to_dict()")


def parse_season(season: Any, segment: Segment) -> CycleLengths:
    """Return the length of each cycle, shortest first: those in `season`, or the calendar's."""
    if season is None:
        return find_calendar_cycles(segment.regular_index)
    seasons = [season] if np.ndim(season) == 0 else season
    lengths = sorted(check_range(length, "season", 2, np.inf, closed=True) for length in seasons)
    return {length: length for length in lengths}


def check_fit(fit: Any, condition: str = "") -> Fit:
    """Return `fit`, or raise `ValueError` unless it is a `Fit`. `condition` ends the message."""
    if not isinstance(fit, Fit):
        raise ValueError(
            f"fit is a {type(fit).__name__}; give a result of fit_lags or select_lags{condition}."
        )
    return fit


def build_plain_dataset(y: Any, max_lag: int) -> GramDataset:
    """Return the dataset of the lags 1 to `max_lag` of `y`, which is only standardised."""
    segments = build_segments(y)
    terms = list_candidates(segments, None, None, 1, max_lag)
    data = TimeSeriesData.from_training_segments(segments, max_lag)
    return Preprocessor.fit_transform(data, MEAN_ONLY, terms, horizon=1).dataset
