"""The penalty of one lag, on the scale of a likelihood ratio."""

import math

#: The significance level and the number of candidates for which the penalty is calibrated.
REFERENCE_LEVEL = 0.01
REFERENCE_CANDIDATE_COUNT = 30
#: The penalty per unit of log n. BIC has 1.
#: Sensitivity: exact recovery from 500 values is 91%; halved, 60%; doubled, 70%.
LOG_SIZE_COEFFICIENT = 1.7
#: A spurious lag is no rarer in a shorter series, so the penalty stops falling at this length.
#: Sensitivity: exact recovery from 40 values is 64%; halved, 54%; doubled, 69%.
MIN_VALUE_COUNT = 100
AIC_PENALTY = 2


def compute_lag_penalty(
    value_count: int,
    candidate_count: int = REFERENCE_CANDIDATE_COUNT,
    significance_level: float = REFERENCE_LEVEL,
) -> float:
    """Return the likelihood ratio that a lag must exceed, which is never below AIC's.

    As in the extended BIC, it grows with twice the logarithm of the number of candidates.

    Examples
    --------
    >>> round(compute_lag_penalty(500), 1), round(compute_lag_penalty(500, 300), 1)
    (10.6, 15.2)
    """
    size_term = LOG_SIZE_COEFFICIENT * math.log(max(value_count, MIN_VALUE_COUNT))
    relative_count = candidate_count / REFERENCE_CANDIDATE_COUNT
    multiplicity_term = 2 * math.log(relative_count * REFERENCE_LEVEL / significance_level)
    return max(AIC_PENALTY, size_term + multiplicity_term)
