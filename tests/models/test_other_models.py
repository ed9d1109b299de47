"""The polynomial and scikit-learn regressors in the data's units, and how loops are compiled."""

import os
import subprocess
import sys

import numpy as np
import pytest
from sklearn.linear_model import PoissonRegressor
from sklearn.preprocessing import PolynomialFeatures

import lagtools as lt
from lagtools.models.jit import compile_lazily


def test_polynomial_parameters_match_henon_map():
    parameters = lt.fit_lags(lt.datasets.henon(500), [1, 2], model="polynomial").parameters
    expected = {"intercept": 1, "y[t-2]": 0.3, "y[t-1] y[t-1]": -1.4}
    assert parameters[parameters.abs() > 1e-8].to_dict() == pytest.approx(expected)


def test_polynomial_parameters_match_least_squares_on_unstandardised_products():
    generator = np.random.default_rng(0)
    exog = 5 + 3 * generator.normal(size=300)
    y = 2 + 0.1 * generator.normal(size=300)
    fit = lt.fit_lags(y, [1], exog=exog, exog_lags=[2], model=lt.Polynomial(3))
    products = PolynomialFeatures(3).fit_transform(np.column_stack([y[1:-1], exog[:-2]]))
    expected = np.linalg.lstsq(products, y[2:])[0]
    assert fit.parameters.to_numpy() == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_regressor_receives_unstandardised_counts(seed):
    y = np.random.default_rng(seed).poisson(1.3, 200).astype(float)
    inputs = y[:-1, None]
    expected = PoissonRegressor().fit(inputs, y[1:]).predict(inputs)
    fit = lt.fit_lags(y, [1], model=PoissonRegressor())
    assert fit.predict(y)[1:] == pytest.approx(expected)


def test_function_compiles_without_cache_directory():
    increment = eval("lambda x: x + 1")  # It has no source file, and so no cache directory.
    assert compile_lazily(increment)(1) == 2


TRAINING_SCRIPT = """
import hashlib

import llvmlite.binding
import numpy as np

import lagtools as lt

if {emulate_other_processor}:
    llvmlite.binding.set_option("", "-force-vector-width=8")
    llvmlite.binding.set_option("", "-hints-allow-reordering=false")  # Only fastmath may reorder.
y = np.random.default_rng(0).random(150)
y[2:] += 4 * y[1:-1] * y[:-2]
if {emulate_other_processor}:
    y = np.nextafter(y, 9)  # Another processor's logarithm may differ in the last bit.
fit = lt.fit_lags(y, [1, 2, 3], model=lt.MLP(3, starts=2))
weights = np.concatenate([fit.parameters, lt.prune(fit).parameters])
print(hashlib.sha256(weights.tobytes()).hexdigest())
"""


def compute_weight_digest(environment, *, emulate_other_processor):
    script = TRAINING_SCRIPT.format(emulate_other_processor=emulate_other_processor)
    command = [sys.executable, "-c", script]
    return subprocess.run(command, env=environment, capture_output=True, check=True).stdout


def test_network_weights_are_bit_identical_on_another_processor(tmp_path):
    # No fused multiply-add, but vectors of eight, as with AVX-512.
    other_environment = os.environ | {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CPU_FEATURES": "",
        "NUMBA_CACHE_DIR": str(tmp_path),
        "OPENBLAS_CORETYPE": "Nehalem",
    }
    expected = compute_weight_digest(os.environ, emulate_other_processor=False)
    assert compute_weight_digest(other_environment, emulate_other_processor=True) == expected
