"""The published results and the book's formatting of lags."""

import pytest

from lagtools import published
from lagtools.book import lag_text


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("linear", "1, 2, 4–7, 10–13, 16, 23–26, 35, 43, 48, 49"),
        ("kernel", "1–4, 6–8, 10, 11, 13, 19, 24, 26, 27"),
        ("mlp", "1–4, 7, 10, 11, 23"),
    ],
)
def test_lag_text_matches_the_format_of_paper_a(model, expected):
    assert lag_text(reversed(published.result("A", "fraser", model, "ng").lags)) == expected


def test_published_input_count_matches_lags_or_has_a_note():
    assert all(row.inputs == len(row.lags) or row.note for row in published.RESULTS)


def test_mended_table_corrects_only_three_errata():
    error_columns = ["training", "estimate", "validation"]
    ratios = published.table()[error_columns] / published.table(mended=True)[error_columns]
    assert sorted(ratios.stack().dropna().round(9))[-4:] == [1, 10, 10, 10]


def test_result_raises_for_an_unpublished_row_and_lists_valid_values():
    with pytest.raises(ValueError, match=r"method='ng'.*\['delta', 'erd'\]"):
        published.result("B", "fraser", "linear", "ng")
