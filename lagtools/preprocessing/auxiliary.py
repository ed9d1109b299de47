"""A quick autoregression of the remainder, by which sets of deterministic terms are compared."""

import math

import numpy as np

from ..core.dataset import Array, Integers, Mask
from ..models.sampling import fill_forward, subsample_evenly
from ..selection.linear_subset import eliminate_backward, select_predictors
from ..selection.penalty import compute_lag_penalty
from .deterministic import TREND_COLUMN, DeterministicCoefficients, DeterministicTerms, TermSubset

#: Limits on the time of screening: the lags taken from one remainder, and the rows that are read.
MAX_SCREENED_COUNT = 20
MAX_SCREENING_ROW_COUNT = 1000
#: Screening takes at most one lag for this many rows.
#: Sensitivity: halving or doubling it changed no score.
MIN_ROWS_PER_LAG = 6

#: A row for each lag, holding its variable index and its lag. The first is the target, [0, 0].
LagTable = Integers


class AuxiliaryAutoregression:
    """The variables on one scale, with their outlier candidates masked.

    Sets of terms must be compared on the same rows. So here, and never in a model that the user
    gets, a lag that falls in a gap reads the last value before it.

    Parameters
    ----------
    terms
        The deterministic terms on offer.
    values, outlier_candidates
        A row for each variable: its values, and which of them may be outliers.
    times
        The times of the targets to use.
    candidates
        The lags on offer.

    Attributes
    ----------
    screened_lags
        The candidates that matter after the full model, and those that could be proxies for its
        seasonal terms.
    """

    def __init__(
        self,
        terms: DeterministicTerms,
        values: Array,
        outlier_candidates: Mask,
        times: Integers,
        candidates: LagTable,
    ) -> None:
        self.values = values
        self.outlier_candidates = outlier_candidates
        self.missing = outlier_candidates | np.isnan(values)
        self.times = times[~self.missing[0, times]]
        segment_indices = terms.data.get_segment_indices(self.times)
        segment_starts = self.times[segment_indices.searchsorted(segment_indices)]
        self.history_lengths = self.times - segment_starts
        self.candidates = candidates[candidates[:, 1] <= self._find_max_lag()]
        self.set_terms(terms)
        self.screened_lags = self._screen_lags()

    def _find_max_lag(self) -> int:
        """Return the lag that costs a third of the rows, or more if plenty are left."""
        row_count = len(self.times)
        max_lost_count = max(row_count // 3, row_count - MAX_SCREENING_ROW_COUNT // 2)
        return max(np.sort(self.history_lengths)[max_lost_count], 1)

    def _screen_lags(self) -> LagTable:
        times = subsample_evenly(self.find_times(self.candidates), MAX_SCREENING_ROW_COUNT)
        # Half the penalty, so that a lag is kept if any set of terms might need it.
        penalty = compute_lag_penalty(len(times), len(self.candidates)) / 2
        max_count = min(MAX_SCREENED_COUNT, len(times) // MIN_ROWS_PER_LAG)
        indices = {0, 1}  # The target, and lag 1.
        full_model = self.terms.full_model
        for subset in {full_model, full_model._replace(columns=(TREND_COLUMN,))}:
            data = self.build_remainders(self.candidates, times, subset)
            indices.update(select_predictors(data, penalty, max_count))
        return self.candidates[sorted(indices)]

    def set_terms(self, terms: DeterministicTerms) -> None:
        """Offer these deterministic `terms` from now on."""
        self.terms = terms
        self.statistics = [
            terms.compute_statistics(values, self.times[~missing[self.times]])
            for values, missing in zip(self.values, self.missing, strict=True)
        ]
        self._coefficients: dict[tuple[int, TermSubset], DeterministicCoefficients] = {}

    def fit_terms(self, subset: TermSubset, variable_index: int = 0) -> DeterministicCoefficients:
        """Return the coefficients of a `subset` of the terms for one variable, by default y."""
        key = (variable_index, subset)
        if key not in self._coefficients:
            self._coefficients[key] = self.terms.fit(self.statistics[variable_index], subset)
        return self._coefficients[key]

    @property
    def standard_deviation(self) -> float:
        """That of y, on this scale."""
        return self.statistics[0].standard_deviation

    def get_candidate_lags(self, variable_index: int) -> Integers:
        """Return the candidate lags of one variable."""
        return self.candidates[self.candidates[:, 0] == variable_index, 1]

    def find_times(self, lags: LagTable) -> Integers:
        """Return the target times that come late enough in their segments to have all `lags`."""
        return self.times[self.history_lengths >= lags[:, 1].max()]

    def compute_remainder(self, variable_index: int, subset: TermSubset, missing: Mask) -> Array:
        """Return a variable's standardised remainder at every time, filled forward if `missing`."""
        coefficients = self.fit_terms(subset, variable_index)
        remainder = self.terms.remove(coefficients, self.values[variable_index])
        remainder /= self.statistics[variable_index].standard_deviation
        fill_forward(remainder, np.flatnonzero(missing))
        return remainder

    def build_remainders(
        self,
        lags: LagTable,
        times: Integers,
        subset: TermSubset | None = None,
        unmasked: Mask | None = None,
    ) -> Array:
        """Return standardised remainders, with a row for each of `lags` and a column for each time.

        `subset` is by default the full model. The outlier candidates that are marked in `unmasked`
        keep their values.
        """
        blocks = []
        for index in dict.fromkeys(lags[:, 0].tolist()):
            missing = self.missing[index]
            if unmasked is not None:
                missing = missing & ~unmasked[index]
            remainder = self.compute_remainder(index, subset or self.terms.full_model, missing)
            blocks.append(remainder.take(times - lags[lags[:, 0] == index, 1:]))
        return np.concatenate(blocks) if len(blocks) > 1 else blocks[0]

    def compute_cost(self, subset: TermSubset, times: Integers, penalty: float) -> float:
        """Return N log RSS with the screened lags that exceed `penalty`, plus their penalties."""
        remainders = self.build_remainders(self.screened_lags, times, subset)
        data = np.concatenate([np.ones((1, len(times))), remainders[1:], remainders[:1]])
        return self.compute_regression_cost(data, penalty)

    def compute_regression_cost(self, data: Array, penalty: float) -> float:
        """Return that cost for the rows of `data`: the constant, the regressors, and the target."""
        row_count = data.shape[1]
        _, cost = eliminate_backward(
            data @ data.T, row_count=row_count, term_count=row_count, penalty=penalty
        )
        return cost + 2 * row_count * math.log(self.standard_deviation)
