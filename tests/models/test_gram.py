"""The speed devices of the linear model, against the core's plain computation."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lagtools as lt
from lagtools.core import ERD, FPE, LaggedDataset, Linear, SearchContext
from lagtools.models.streaming import StreamingERD
from tests.oracles import build_dataset, insert_gaps


def build_plain_copy(dataset):
    """Return the core's dataset for the same standardised values."""
    values = np.where(dataset.missing, np.nan, dataset.values[:-1])
    return LaggedDataset(
        values,
        dataset.terms,
        names=dataset.names,
        means=np.zeros(len(values)),
        scales=np.ones(len(values)),
        horizon=dataset.horizon,
    )


@settings(max_examples=40)
@given(
    seed=st.integers(0, 1000),
    length=st.sampled_from([90, 700, 40_000]),
    gap_fraction=st.sampled_from([0, 0.01, 0.2]),
    segment_count=st.integers(1, 3),
    columns=st.sets(st.integers(0, 23), max_size=4),
)
def test_gram_matrix_equals_the_plain_product(seed, length, gap_fraction, segment_count, columns):
    y, exog = np.random.default_rng(seed).standard_normal((2, length))
    y_segments = np.array_split(insert_gaps(y, gap_fraction, seed), segment_count)
    exog_segments = np.array_split(insert_gaps(exog, gap_fraction, seed + 1), segment_count)
    dataset = build_dataset(y_segments, 12, exog=exog_segments)
    plain = build_plain_copy(dataset)
    columns = tuple(sorted(columns))
    rows = plain.find_rows(columns)

    all_columns = (*columns, dataset.constant_column, dataset.target_column)
    for subset in (all_columns, all_columns[1:]):  # The second is read from the cache.
        expected = plain.compute_gram_matrix(subset, rows)
        np.testing.assert_allclose(dataset.compute_gram_matrix(subset, rows), expected, atol=1e-8)


@pytest.mark.parametrize("horizon", [1, 3])
@pytest.mark.parametrize("gap_fraction", [0, 0.01])
def test_streaming_test_makes_the_decisions_of_the_plain_test(horizon, gap_fraction):
    y = lt.datasets.autoregression({1: 0.6, 5: -0.2, 20: 0.03}, 50_000)
    dataset = build_dataset(insert_gaps(y, gap_fraction), 40, horizon=horizon)
    expected = ERD().select(SearchContext(build_plain_copy(dataset), Linear(), FPE()))
    actual = StreamingERD().select(SearchContext(dataset, Linear(), FPE()))

    assert actual.columns == expected.columns
    statistics = np.array([decision.test_result.statistic for decision in actual.path])
    expected_statistics = np.array([decision.test_result.statistic for decision in expected.path])
    is_complete = ~np.isnan(statistics)
    np.testing.assert_allclose(statistics[is_complete], expected_statistics[is_complete], 1e-6)
    assert is_complete.sum() < np.count_nonzero(~np.isnan(expected_statistics))
