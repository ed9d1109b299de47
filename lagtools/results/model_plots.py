"""Figures of a trained model. Importing this module imports matplotlib."""

import math

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.special import ndtri

from ..models.sampling import subsample_evenly
from ..preprocessing.background import MEAN_ONLY
from ..preprocessing.trained import TrainedModel
from .axes import describe_unit, set_time_axis
from .figures import BLUE, GREY, LIGHT_GREY, escape_math, new_figure

CURVE_COUNT = 40
POINT_COUNT = 50
MAX_PANELS_PER_ROW = 3


def plot_effects(trained: TrainedModel) -> Figure:
    """Plot individual conditional expectations: each lag varies, and the others are held fixed."""
    evaluation = trained.evaluation
    dataset = evaluation.dataset
    columns = evaluation.columns
    if not columns:
        raise ValueError(
            "No lags were chosen, so there is no effect to draw; offer longer lags, or inputs."
        )
    row_count = math.ceil(len(columns) / MAX_PANELS_PER_ROW)
    panels_per_row = min(len(columns), MAX_PANELS_PER_ROW)
    figure = new_figure(7, 0.6 + 2.4 * row_count)
    panels = figure.subplots(row_count, panels_per_row, sharey=True, squeeze=False).ravel()

    times = evaluation.rows.times
    examples = dataset.build_lag_matrix(columns, subsample_evenly(times, CURVE_COUNT))
    for index, column in enumerate(columns):
        low, high = np.quantile(dataset.build_lag_matrix((column,), times), [0.01, 0.99])
        grid = np.linspace(low, high, POINT_COUNT)
        inputs = examples.repeat(POINT_COUNT, axis=0)
        inputs[:, index] = np.tile(grid, len(examples))
        predictions = evaluation.fitted.predict(inputs).reshape(-1, POINT_COUNT)
        curves = dataset.means[0] + dataset.scales[0] * predictions
        variable_index = dataset.column_variables[column]
        x = dataset.means[variable_index] + dataset.scales[variable_index] * grid

        axes = panels[index]
        example_line = axes.plot(x, curves.T, "-", color=LIGHT_GREY, linewidth=0.6)[0]
        (mean_line,) = axes.plot(x, curves.mean(axis=0), "-", color=BLUE, linewidth=2)
        axes.set_xlabel(escape_math(dataset.get_label(column)))
        axes.set_ylabel("" if index % panels_per_row else "Prediction")
    for axes in panels[len(columns) :]:
        axes.remove()

    labels = ["one example", "their mean"]
    figure.legend([example_line, mean_line], labels, loc="outside lower center", ncols=2)
    background = trained.training.background
    if background != MEAN_ONLY:
        figure.suptitle(escape_math(f"Beyond the background: {background}"), fontsize="medium")
    return figure


def plot_residuals(trained: TrainedModel) -> Figure:
    """Plot the residuals in order, their autocorrelations with a 95% band, and their quantiles."""
    from ..inference.diagnostics import compute_autocorrelations  # It imports statsmodels.

    evaluation = trained.evaluation
    residuals = evaluation.fitted.residuals * evaluation.dataset.scales[0]
    correlations, variances = compute_autocorrelations(trained, residuals)
    unit = describe_unit(trained.training.background)
    figure = new_figure(7, 4.6)
    panels = figure.subplot_mosaic([["time", "time"], ["correlation", "quantile"]])

    axes = panels["time"]
    x = set_time_axis(axes, trained.training.data, evaluation.rows.times)
    axes.plot(x, residuals, ".", color=BLUE, markersize=2)
    axes.set(ylabel=f"Residual ({unit})")

    axes = panels["correlation"]
    lags = np.arange(1, len(correlations) + 1)
    band = ndtri(0.975) * np.sqrt(variances)
    axes.fill_between(lags, -band, band, lags >= evaluation.dataset.horizon, color=LIGHT_GREY)
    axes.vlines(lags, 0, correlations, color=BLUE)
    axes.set(xlabel="Lag (steps)", ylabel="Autocorrelation")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))

    axes = panels["quantile"]
    normal_quantiles = residuals.std() * ndtri((np.arange(len(residuals)) + 0.5) / len(residuals))
    axes.plot(normal_quantiles, normal_quantiles, color=GREY, linestyle="-")
    axes.plot(normal_quantiles, np.sort(residuals), ".", color=BLUE, markersize=3)
    axes.set(xlabel=f"Normal quantile ({unit})", ylabel=f"Residual ({unit})")
    return figure
