"""Estimates of the generalisation error that need only the model trained on all the rows.

N is the number of examples and S the training error. A, D and H are as in `ParametricFit`.
"""

from abc import abstractmethod
from typing import cast

import numpy as np

from .dataset import Array
from .evaluation import ErrorEstimator, SubsetEvaluation
from .hac import compute_hac_variances
from .model import ParametricFit


class ModelSpecificEstimator(ErrorEstimator):
    """An estimator that a model supports only if it lists the `name` in its `estimators`."""

    name: str

    def __str__(self) -> str:
        return self.name.upper()


class AnalyticEstimator(ModelSpecificEstimator):
    """An estimate that is the training error times a factor, which `apply_formula` gives."""

    @abstractmethod
    def apply_formula(self, fit: ParametricFit, row_count: int) -> float:
        """Return Ĝ / S for a fit on `row_count` examples."""

    def compute_residuals(self, evaluation: SubsetEvaluation) -> Array:
        return evaluation.fitted.residuals

    def compute_correction_factor(self, evaluation: SubsetEvaluation) -> float:
        fit = cast(ParametricFit, evaluation.fitted)
        # With as many parameters as examples, the training error says nothing of new data.
        if fit.effective_parameters >= fit.rows.count - 0.5:
            return np.inf
        return self.apply_formula(fit, fit.rows.count)

    def estimate_error(self, evaluation: SubsetEvaluation) -> float:
        """Return the factor times S. That is the mean loss, and needs no residuals."""
        if evaluation.correction_factor == np.inf:
            return np.inf
        return evaluation.correction_factor * evaluation.fitted.training_error


class FPE(AnalyticEstimator):
    r"""Akaike's final prediction error, with :math:`\hat P` effective parameters (also called GPE).

    .. math:: \hat G = \frac{N + \hat P}{N - \hat P} \, S
    """

    name = "fpe"
    follows_training_error = True

    def apply_formula(self, fit: ParametricFit, row_count: int) -> float:
        p = fit.effective_parameters
        return (row_count + p) / (row_count - p)


class FPER(AnalyticEstimator):
    r"""The final prediction error for regularised problems, in its short form.

    .. math:: \hat G = \frac{N + m_2}{N - 2 m_1 + m_2} \, S,
              \qquad m_k = \operatorname{tr} (A H^{-1})^k
    """

    name = "fper"

    def apply_formula(self, fit: ParametricFit, row_count: int) -> float:
        shrinkage = fit.decay[:, None] * fit.inverse_hessian  # AH⁻¹ = I - DH⁻¹
        m1 = fit.effective_parameters
        m2 = 2 * m1 - fit.parameter_count + float(np.vdot(shrinkage, shrinkage.T))
        return (row_count + m2) / (row_count - 2 * m1 + m2)


class NIC(AnalyticEstimator):
    r"""The network information criterion, which allows for correlated errors beyond horizon 1.

    .. math:: \hat G = S + \frac{2}{N} \operatorname{tr}(J^\top \operatorname{diag}(e^2) J H^{-1})
    """

    name = "nic"

    def apply_formula(self, fit: ParametricFit, row_count: int) -> float:
        if fit.training_error == 0:
            return 1.0
        root = fit.factorise_inverse_hessian()
        chunks = fit.iterate_jacobian(fit.residuals)
        gradients = (root.T @ jacobian.T * residuals for jacobian, residuals in chunks)
        trace = float(compute_hac_variances(gradients, fit.dataset.horizon).sum())
        return 1 + 2 * trace / (row_count * fit.training_error)


class LeaveOneOut(ModelSpecificEstimator):
    """Leave-one-out cross-validation, for a model that has a formula for it."""

    name = "loo"

    def compute_residuals(self, evaluation: SubsetEvaluation) -> Array:
        return evaluation.fitted.compute_loo_residuals()
