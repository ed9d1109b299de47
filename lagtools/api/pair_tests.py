"""The calls that choose lags from the distances between pairs of examples, with no model."""

from typing import Any

import pandas as pd

from ..core.checks import check_integer, check_range
from ..results.delta import DeltaTest
from ..results.lipschitz import LipschitzTest
from ..selection.delta import run_delta_test
from ..selection.lipschitz import run_lipschitz_test
from ..selection.pairs import extract_pair_data
from .arguments import build_plain_dataset


def delta_test(y: Any, max_lag: int, *, threshold: float | None = None) -> DeltaTest:
    r"""Choose lags by the δ-test, which needs no model.

    Among the pairs of examples whose inputs differ by at most :math:`\delta` at every lag of a
    set :math:`\mathcal L`, :math:`P_{\mathcal L}(\epsilon \mid \delta)` is the fraction whose
    outputs differ by at most :math:`\epsilon`. :math:`P_{\mathcal L}(\epsilon)` is the largest such
    fraction, minus two standard errors, over the :math:`\delta` that leave at least two pairs per
    example. Lags are taken in order, and lag :math:`d` joins the set if its dependability index

    .. math:: \lambda_d = \frac{\int P_{\mathcal L \cup \{d\}}(\epsilon)
              - P_{\mathcal L}(\epsilon) \, d\epsilon}{\int 1 - P_\emptyset(\epsilon) \, d\epsilon}

    is above the threshold.

    Parameters
    ----------
    y : array-like, pandas.Series, or a list of them
        The series, or several recordings of it. Only examples with every lag observed are used.
        Time is quadratic in the length and memory linear. The limit is 100,000 values, times
        ``sqrt(100 / max_lag)`` beyond 100 lags.
    max_lag : int
        Lags 1 to `max_lag` are tried.
    threshold : float, optional
        From 0 to 1. The default, for N examples, is ``max(0.05, 1 / sqrt(N))``. If their kurtosis
        is above the Gaussian 3, N is first multiplied by ``3 / kurtosis``.

    Returns
    -------
    DeltaTest

    Notes
    -----
    This reconstructs the test of Pi and Peterson (1994), whose paper was not at hand, with
    thresholds calibrated by simulation. It is not the later nearest-neighbour estimator of the
    same name. Distances are resolved from 0.01 to 4 standard deviations.

    Examples
    --------
    >>> import lagtools as lt
    >>> lt.delta_test(lt.datasets.henon(1000, lags=(2, 4), random_state=0), max_lag=10).lags
    (2, 4)
    """
    max_lag = check_integer(max_lag, "max_lag")
    if threshold is not None:
        threshold = check_range(threshold, "threshold", 0, 1, closed=True)
    dataset = build_plain_dataset(y, max_lag)
    pairs = extract_pair_data(dataset)
    result = run_delta_test(pairs, max_lag, threshold)

    indices = pd.Series(result.indices, pd.RangeIndex(1, max_lag + 1, name="lag"), name="index")
    noise_variance = float(dataset.scales[0] ** 2 * result.noise_variance)
    return DeltaTest(
        result.lags, indices, noise_variance, result.threshold, pairs.example_count, result.counts
    )


def lipschitz_test(y: Any, max_order: int) -> LipschitzTest:
    r"""Find how far back a noise-free series depends on its past, by Lipschitz quotients.

    With lags 1 to :math:`m` as inputs, a pair of examples has the quotient
    :math:`q = |y_s - y_t| / \lVert \mathbf x_s - \mathbf x_t \rVert`. The index is

    .. math:: Q(m) = \sqrt m \, \Big( \prod_{k=1}^K q_{(k)} \Big)^{1/K},

    over the :math:`K = \max(\lfloor 0.02 N \rfloor, 10)` largest quotients of :math:`N` examples
    (He and Asada, 1993). The order is the first :math:`m` with :math:`Q(m+1) / Q(m) > 0.8`.

    Parameters
    ----------
    y : array-like, pandas.Series, or a list of them
        The series, or several recordings of it, with the limits of :func:`delta_test`.
    max_order : int
        The largest order to consider. Judging it takes one lag more.

    Returns
    -------
    LipschitzTest

    Notes
    -----
    The index levels off for any series, even white noise, so the order means little unless the
    noise is slight. Pairs with equal inputs have no quotient and are left out, which understates
    the order of coarsely rounded or exactly periodic data.

    Examples
    --------
    >>> import lagtools as lt
    >>> y = lt.datasets.henon(1000, lags=(2, 4), random_state=0)
    >>> lt.lipschitz_test(y, max_order=8).order
    4
    """
    max_order = check_integer(max_order, "max_order")
    pairs = extract_pair_data(build_plain_dataset(y, max_order + 1))
    result = run_lipschitz_test(pairs, max_order)

    orders = pd.RangeIndex(1, max_order + 1, name="order")
    indices = pd.Series(result.indices, orders, name="index")
    ratios = pd.Series(result.ratios, orders, name="ratio")
    return LipschitzTest(result.order, indices, ratios, pairs.example_count)
