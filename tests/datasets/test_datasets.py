"""The simulated series follow their equations, and the real ones load or raise with a remedy."""

import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pandas as pd
import pooch
import pytest
from scipy import stats
from statsmodels.tsa.ar_model import AutoReg

from lagtools import datasets
from lagtools.datasets import loaders

GENERATORS = [
    datasets.henon,
    datasets.logistic,
    datasets.cosine_map,
    partial(datasets.autoregression, {1: 0.5}),
]


def compute_max_root_modulus(coefficients):
    weights = [coefficients.get(lag, 0) for lag in range(1, max(coefficients) + 1)]
    return np.abs(np.roots([1, *np.negative(weights)])).max()


@pytest.mark.parametrize("generate", GENERATORS)
def test_random_state_determines_the_series(generate):
    assert generate(50).shape == (50,)
    assert np.array_equal(generate(50, random_state=1), generate(50, random_state=1))
    assert not np.allclose(generate(50, random_state=1), generate(50, random_state=2))


@pytest.mark.parametrize("generate", GENERATORS)
@pytest.mark.parametrize(
    ("name", "value"), [("n", 0), ("n", 2.5), ("noise", -1), ("noise", "pink")]
)
def test_invalid_argument_is_named_in_the_error(generate, name, value):
    arguments = {"n": 10, name: value}
    with pytest.raises(ValueError, match=f"{name} is {value!r}"):
        generate(**arguments)


def test_henon_orbits_stay_on_the_attractor():
    orbits = np.array([datasets.henon(20, random_state=seed) for seed in range(500)])
    assert 1.2 < np.abs(orbits).max() < 1.29


def test_interleaved_henon_orbits_are_uncorrelated():
    x = datasets.henon(10_000, lags=(2, 4))
    assert abs(np.corrcoef(x[::2], x[1::2])[0, 1]) < 0.06
    with pytest.raises(ValueError, match=r"lags=\(1, 3\)"):
        datasets.henon(10, lags=(1, 3))


@pytest.mark.parametrize("generate", [datasets.henon, datasets.logistic])
def test_observation_noise_does_not_change_the_orbit(generate):
    noise = generate(5000, noise=0.2) - generate(5000)
    assert np.std(noise) == pytest.approx(0.2, rel=0.05)


def test_cosine_map_noise_enters_the_dynamics():
    x = datasets.cosine_map(5000)
    innovations = x[7:] - np.cos(3 * x[4:-3]) - 0.8 * np.sin(3 * x[:-7])
    assert innovations.std() == pytest.approx(0.3, rel=0.05)


def test_statsmodels_recovers_the_coefficients():
    coefficients = {1: 0.4, 2: -0.25, 12: 0.3, 24: 0.2}
    y = datasets.autoregression(coefficients, 20_000)
    fit = AutoReg(y, list(coefficients), trend="n").fit()
    assert fit.params == pytest.approx(list(coefficients.values()), abs=0.02)
    assert fit.sigma2 == pytest.approx(1, rel=0.05)


def test_student_noise_follows_the_t_distribution():
    noise = datasets.autoregression({}, 20_000, noise="student")
    assert stats.kstest(noise, stats.t(3, scale=3**-0.5).cdf).pvalue > 0.01


def test_garch_noise_is_gaussian_given_its_variance():
    noise = datasets.autoregression({}, 20_000, noise="garch")
    variance = np.ones_like(noise)
    for t in range(1, len(noise)):
        variance[t] = 0.05 + 0.15 * noise[t - 1] ** 2 + 0.8 * variance[t - 1]
    assert stats.kstest(noise / np.sqrt(variance), "norm").pvalue > 0.01
    assert stats.kurtosis(noise) > 0.5


def test_stability_check_agrees_with_polynomial_roots():
    unstable_count = 0
    for weights in np.random.default_rng(0).uniform(-0.9, 0.9, (100, 3)):
        coefficients = dict(zip([1, 2, 5], weights, strict=True))
        if compute_max_root_modulus(coefficients) < 1:
            assert np.isfinite(datasets.autoregression(coefficients, 5)).all()
        else:
            unstable_count += 1
            with pytest.raises(ValueError, match="unstable"):
                datasets.autoregression(coefficients, 5)
    assert 10 < unstable_count < 90


@pytest.mark.parametrize("coefficients", [{1: 1.0}, {1: np.nan}, {0: 0.5}, {1.5: 0.5}, [0.5]])
def test_invalid_coefficients_raise(coefficients):
    with pytest.raises(ValueError, match="coefficients"):
        datasets.autoregression(coefficients, 10)


def test_sparse_coefficients_are_stable_and_cover_their_ranges():
    draws = [datasets.sparse_coefficients(seed) for seed in range(100)]
    assert {len(draw) for draw in draws} == {1, 2, 3, 4, 5}
    assert set().union(*draws) == set(range(1, 26))
    assert all(0.15 <= abs(weight) <= 0.5 for draw in draws for weight in draw.values())
    assert max(map(compute_max_root_modulus, draws)) < 1


def test_simulated_fmri_is_the_filtered_stimulus_plus_noise():
    scans = datasets.simulated_fmri(noise=0.5)
    assert np.array_equal(scans.stimulus[72:], scans.stimulus[:-72])
    for time in (30, 50, 400):
        lagged_stimulus = scans.stimulus[time - np.arange(len(scans.response))]
        assert scans.signal[time] == pytest.approx(lagged_stimulus @ scans.response)
    assert np.std(scans.voxels - scans.signal) == pytest.approx(0.5, rel=0.05)


def test_bikeshare_index_omits_missing_hours():
    rentals = datasets.bikeshare()
    assert len(rentals) == 8645
    assert len(rentals.asfreq("h")) == 365 * 24


def test_fraser_flow_peaks_in_june(fraser):
    assert fraser.index[-1] == pd.Timestamp("1990-12-01")
    assert fraser.groupby(fraser.index.month).mean().idxmax() == 6


def test_missing_fraser_file_raises_with_its_url(tmp_path, monkeypatch):
    monkeypatch.setenv("LAGTOOLS_DATA", str(tmp_path))
    with pytest.raises(datasets.DataUnavailableError, match=r"https://.*LAGTOOLS_DATA"):
        datasets.fraser()


def test_fraser_file_with_wrong_checksum_raises(tmp_path, monkeypatch):
    monkeypatch.setenv("LAGTOOLS_DATA", str(tmp_path))
    (tmp_path / "fraser.dat").write_text("Title\n1 2 3\n")
    with pytest.raises(ValueError, match="SHA256"):
        datasets.fraser()


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@pytest.fixture
def served_file(tmp_path, monkeypatch):
    """A stub data file on a loopback server, which replaces the real download."""
    file = tmp_path / "served.dat"
    file.write_bytes(b"Title\n 1 2\n 3\n")
    with HTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.delenv("LAGTOOLS_DATA", raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / name)
        url = f"http://127.0.0.1:{server.server_port}/{file.name}"
        monkeypatch.setattr(loaders, "FRASER_URL", url)
        monkeypatch.setattr(loaders, "FRASER_SHA256", hashlib.sha256(file.read_bytes()).hexdigest())
        yield file
        server.shutdown()


def test_download_is_silent_and_cached(served_file, monkeypatch, caplog):
    monkeypatch.setattr(pooch.get_logger(), "handlers", [caplog.handler])
    assert datasets.fraser().tolist() == [1, 2, 3]
    assert not caplog.records
    served_file.unlink()
    assert datasets.fraser().tolist() == [1, 2, 3]


def test_failed_download_raises_with_remedy(served_file):
    served_file.unlink()
    with pytest.raises(datasets.DataUnavailableError, match=r"downloaded.*LAGTOOLS_DATA"):
        datasets.fraser()


def test_downloaded_login_page_raises_and_is_not_cached(served_file, monkeypatch):
    content = served_file.read_bytes()
    served_file.write_text("<html>Please sign in</html>")
    with pytest.raises(datasets.DataUnavailableError, match=r"SHA256. Save http.*LAGTOOLS_DATA"):
        datasets.fraser()
    assert not list(served_file.parent.glob("lagtools/*"))
    served_file.with_name("fraser.dat").write_bytes(content)
    monkeypatch.setenv("LAGTOOLS_DATA", str(served_file.parent))
    assert datasets.fraser().tolist() == [1, 2, 3]
