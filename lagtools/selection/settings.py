"""The user's settings of the stepwise search."""

from dataclasses import dataclass

from ..core.checks import check_range
from .penalty import REFERENCE_LEVEL, compute_lag_penalty


@dataclass(frozen=True)
class Stepwise:
    r"""The recommended method: remove the weakest lag or add the best, until none is worth it.

    Each comparison uses all the rows that both of its sets have. With the linear model, a lag
    enters or stays only if its likelihood ratio, made robust to heteroscedasticity, exceeds a
    penalty

    .. math:: c = 1.7 \log \max(n, 100) + 2 \log (m / 30) + 2 \log (0.01 / \text{level})

    for :math:`n` values and :math:`m` candidates (those of `y` and those of the inputs are counted
    apart). The search runs from no lags, and again from a pruned AIC autoregression, which finds
    lags that help only together. The result with the lower :math:`N \log S + c \, |\mathcal{L}|`
    wins, provided that some lag is significant at ``level / m``, or the first at ``level / 2``;
    otherwise no lags are chosen. Beside the lags of `y`, an input's lag need only exceed :math:`c`.

    With the kernel, the network and the polynomial, a lag enters or stays only if the model's own
    estimate is lower with it, and the residuals without it depend on it. That is a score test, on
    a line, a cubic, products with the other lags, and higher powers, whose Bonferroni p-value must
    be below that of the penalty, or below ``level / m`` for a first lag. When no lag passes, the
    pair whose product best explains the residuals may enter, at `level` over the number of pairs.
    Pairs are sought among the 1,000 shortest candidates, and there is no second start.

    With a scikit-learn regressor, or an estimator other than the model's default, a lag must pass
    the paired test instead, and the estimate takes the place of :math:`S`.

    Parameters
    ----------
    level
        The family-wise significance level: about the probability of choosing any lag of `y` from
        white noise. Pairs have as much again. A higher level keeps weaker lags.

    Examples
    --------
    >>> import lagtools as lt
    >>> y = lt.datasets.autoregression({1: 0.6, 12: 0.7, 13: -0.42}, 1000)
    >>> lt.select_lags(y, 30, method=lt.Stepwise(level=0.001)).lags
    (1, 12, 13)
    """

    level: float = REFERENCE_LEVEL

    def __post_init__(self) -> None:
        check_range(self.level, "level", 0, 1)

    def price(self, values: int, candidates: int) -> float:
        """Return the penalty of a lag, :math:`c`, which is never below AIC's."""
        return compute_lag_penalty(values, candidates, self.level)
