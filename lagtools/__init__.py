"""Choose the lags of a time series: keep a lag only if it lowers the generalisation error."""

from . import datasets, published
from .api.lags import LagLimitWarning, eliminate, fit_lags, select_lags
from .api.many import select_many
from .api.pair_tests import delta_test, lipschitz_test
from .api.pruning import prune
from .api.validation import ValidationSet
from .core import ERD, NG, FInclusion, Linear, MFold, RollingOrigin
from .io import read_series
from .models.kernel import Kernel
from .models.mlp import MLP
from .models.polynomial import Polynomial
from .preprocessing.background import Background
from .results.delta import DeltaTest
from .results.fit import Fit
from .results.lipschitz import LipschitzTest
from .results.pruning import Pruning
from .results.selection import Selection
from .results.stability import Stability
from .selection.settings import Stepwise
from .timeseries import mark_gaps

__all__ = [
    "ERD",
    "MLP",
    "NG",
    "Background",
    "DeltaTest",
    "FInclusion",
    "Fit",
    "Kernel",
    "LagLimitWarning",
    "Linear",
    "LipschitzTest",
    "MFold",
    "Polynomial",
    "Pruning",
    "RollingOrigin",
    "Selection",
    "Stability",
    "Stepwise",
    "ValidationSet",
    "datasets",
    "delta_test",
    "eliminate",
    "fit_lags",
    "lipschitz_test",
    "mark_gaps",
    "prune",
    "published",
    "read_series",
    "select_lags",
    "select_many",
]
