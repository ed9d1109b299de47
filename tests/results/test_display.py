"""The text, HTML and plots of a result."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import lagtools as lt
from tests.results.sample_data import (
    EXOG,
    MONTHS,
    RESPONSE,
    SEASONAL_Y,
    SEASONAL_Y_WITH_OUTLIERS,
    TIMES,
    Y,
)


def test_html_and_plots_escape_variable_names():
    name = r"<b>$\oops$"
    selection = lt.select_lags(RESPONSE, 8, exog=EXOG.rename(columns={"rain": name}))
    stability = selection.stability(3)
    for result in (selection, stability):
        assert "&lt;b&gt;" in result._repr_html_()
        assert "<b>" not in result._repr_html_()
        result.plot().canvas.draw()  # This raises if `name` is parsed as mathtext.
    assert "optimistic" in repr(selection)
    plt.close("all")


def test_empty_selection_supports_path_diagnostics_and_plots():
    selection = lt.eliminate(lt.fit_lags(EXOG.sun, []))
    assert selection.lags == ()
    assert len(selection.path) == 0
    assert len(selection.diagnostics()) == 3
    assert len(selection.plot().axes) == 2
    assert len(selection.plot_diagnostics().axes) == 3
    plt.close("all")


def test_repr_and_plot_show_the_background_and_the_outliers():
    selection = lt.select_lags(SEASONAL_Y_WITH_OUTLIERS)
    assert "log scale, trend, monthly pattern, lags 1, 4; 2 values set aside" in repr(selection)
    assert "leading model" in selection._repr_html_()
    axes = selection.plot().axes[0]
    lines = {line.get_label(): line for line in axes.lines}
    assert pd.DatetimeIndex(lines["set aside"].get_xdata()).equals(MONTHS[[100, 300]])
    np.testing.assert_allclose(lines["background"].get_ydata()[:99], SEASONAL_Y[:99], rtol=0.5)
    plt.close("all")


def test_repr_explains_why_an_exog_variable_has_no_lags():
    exog = EXOG.assign(late=EXOG.sun.where(TIMES >= 570))
    selection = lt.select_lags(Y, 6, exog=exog)
    best_rejected = selection.path.query("input == 'rain'").nsmallest(1, "p_value")
    lag = best_rejected.lag.item()
    p_value = best_rejected.p_value.item()
    text = repr(selection)
    assert f"none (nearest miss: lag {lag}, not enough at p = {p_value:.2g})" in text
    assert "none (left out: it covers only 5% of the series)" in text
