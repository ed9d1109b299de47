"""The two papers, on plain arrays: keep a lag only if it lowers the generalisation error.

A model and an estimator turn a set of lags into one loss per example. A criterion compares two
such vectors. A selector decides which sets to compare.

Both papers are by Cyril Goutte (1997). Paper A, "Lag space estimation in time series modelling",
has naive generalisation (NG). Paper B has the extraction of relevant delays (ERD).

To follow one ERD call, read `forward` first, and then what it calls: `evaluation`, `dataset`,
`linear`, `estimators` and `criteria`. The fit itself is in `model` and `least_squares`.

Examples
--------
>>> import numpy as np
>>> from lagtools.core import ERD, FPE, LaggedDataset, Linear, SearchContext
>>> noise = np.random.default_rng(0).standard_normal(2000)
>>> y = np.zeros(2000)
>>> for t in range(2, 2000):
...     y[t] = 0.5 * y[t - 1] - 0.3 * y[t - 2] + noise[t]
>>> dataset = LaggedDataset.from_series(y, max_lag=10)
>>> model = Linear(intercept="mean")  # as in the papers
>>> result = ERD().select(SearchContext(dataset, model, FPE()))
>>> dataset.get_lags(result.columns)  # columns are indices into the candidates
(1, 2)
"""

from .backward import BackwardElimination as BackwardElimination
from .criteria import SelectionCriterion as SelectionCriterion
from .cross_validation import MFold as MFold
from .cross_validation import RollingOrigin as RollingOrigin
from .cross_validation import ValidationEstimator as ValidationEstimator
from .dataset import LaggedDataset as LaggedDataset
from .estimators import FPE as FPE
from .estimators import FPER as FPER
from .estimators import NIC as NIC
from .estimators import LeaveOneOut as LeaveOneOut
from .evaluation import ErrorEstimator as ErrorEstimator
from .evaluation import SearchContext as SearchContext
from .forward import ERD as ERD
from .forward import NG as NG
from .forward import FInclusion as FInclusion
from .linear import Linear as Linear
from .model import Model as Model
from .selector import Selector as Selector
