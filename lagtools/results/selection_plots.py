"""Figures of a selection. Importing this module imports matplotlib."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..preprocessing.background import MEAN_ONLY
from ..preprocessing.preprocessor import PreprocessedData
from ..preprocessing.trained import TrainedModel
from .axes import describe_unit, set_log_scale, set_time_axis
from .figures import BLUE, GREY, LIGHT_GREY, RED, escape_math, new_figure

ACTION_STYLES: dict[str, dict[str, Any]] = {
    "start": {"marker": "s", "color": BLUE, "label": "second start"},
    "add": {"marker": "o", "color": BLUE, "label": "added"},
    "remove": {"marker": "v", "color": RED, "label": "removed"},
    "reject": {"marker": "x", "color": GREY, "label": "rejected"},
    "keep": {"marker": "x", "color": GREY, "label": "removal refused"},
}


def plot_selection(trained: TrainedModel, path: pd.DataFrame) -> Figure:
    """Plot any preprocessing, the estimate after each decision, and the selected lags."""
    training = trained.training
    variable_indices = sorted({term.variable_index for term in training.dataset.terms}) or [0]
    is_preprocessed = training.background != MEAN_ONLY
    heights = [2.4, 0.3 + 0.25 * len(variable_indices)]
    if is_preprocessed:
        heights.insert(0, 2.2)
    figure = new_figure(7, sum(heights) + 0.5 * len(heights))
    panels = figure.subplots(len(heights), height_ratios=heights)
    if is_preprocessed:
        draw_preprocessing(panels[0], training)
    draw_path(panels[-2], path, has_inputs=len(variable_indices) > 1)
    panels[-2].set_ylabel(f"Estimate ({describe_unit(training.background)}, squared)")
    draw_lags(panels[-1], trained, variable_indices)
    return figure


def draw_preprocessing(axes: Axes, training: PreprocessedData) -> None:
    """Draw y and its deterministic terms. An outlier beyond the axes is drawn at their edge."""
    data = training.data
    times = np.arange(data.spans[0, 0], data.spans[-1, 1])
    x = set_time_axis(axes, data, times)
    zero_remainder = np.where(training.dataset.missing[0, times], np.nan, 0)
    axes.plot(x, data.values[0, times] + zero_remainder, ".", color=GREY, ms=2, label="series")
    line_width = min(1.2, 1000 / len(times))  # Thin enough to see a long series through.
    deterministic = training.inverse_transform(zero_remainder, times)
    deterministic[training.closures.zero_times - times[0]] = 0
    deterministic[training.closures.skipped_times - times[0]] = np.nan
    axes.plot(x, deterministic, "-", color=BLUE, lw=line_width, label="background")
    axes.set(ylabel=escape_math(data.variable_names[0]))
    if training.background.log:
        set_log_scale(axes)

    outlier_times = training.decomposition.cleaned.endog_outlier_times
    if outlier_times.size:
        limits = axes.set_ylim(axes.get_ylim())
        heights = data.values[0, outlier_times].clip(*limits)
        outlier_x = x[outlier_times - times[0]]
        axes.plot(outlier_x, heights, "X", color=RED, clip_on=False, label="set aside")
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, frameon=False)


def draw_path(axes: Axes, path: pd.DataFrame, *, has_inputs: bool) -> None:
    """Draw the estimate after each decision of a search."""
    axes.set_xlabel("Decision (moves are labelled with their lag)")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if path.empty:
        return
    path = path[(path.action != "start") | ~path.action.duplicated()]  # The start is one step.
    path = path.assign(step=np.arange(1, len(path) + 1))
    moves = path[~path.action.isin(["reject", "keep"])]
    errors = [path.error_before.iloc[0], *moves.error_after]
    axes.plot([0, *moves.step], errors, color=LIGHT_GREY, linestyle="-")
    if 0 < 8 * min(errors) < max(errors):
        set_log_scale(axes)
    for action, rows in path.groupby("action"):
        axes.plot(rows.step, rows.error_after, linestyle="", **ACTION_STYLES[action])

    # Label the moves, from the first, as far as the labels fit.
    min_spacing = len(path) / (40 if has_inputs else 30)
    last_labelled_step = -np.inf
    style: dict[str, Any] = {"fontsize": 8, "ha": "center", "va": "bottom"}
    style["rotation"] = 90 if has_inputs else 0
    for move in moves[moves.action != "start"].itertuples():
        if move.step - last_labelled_step >= min_spacing:
            last_labelled_step = move.step
            text = f"{escape_math(move.input)} {move.lag}" if has_inputs else str(move.lag)
            point = (move.step, move.error_after)
            axes.annotate(text, point, (0, 6), textcoords="offset points", **style)
    axes.margins(y=0.15)
    axes.legend()


def draw_lags(axes: Axes, trained: TrainedModel, variable_indices: list[int]) -> None:
    """Draw the candidates as ticks and the selected lags as dots, in a row for each variable."""
    dataset = trained.training.dataset
    for columns, style in (
        (list(dataset.candidate_columns), {"marker": "|", "color": LIGHT_GREY}),
        (list(trained.evaluation.columns), ACTION_STYLES["add"]),
    ):
        row_indices = np.searchsorted(variable_indices, dataset.column_variables[columns])
        axes.plot(dataset.column_lags[columns], row_indices, linestyle="", **style)
    names = [escape_math(dataset.names[index]) for index in variable_indices]
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="Lag (steps); the chosen ones are dots", ylim=(len(names) - 0.5, -0.5))
    axes.grid(False)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def plot_frequencies(table: pd.DataFrame) -> Figure:
    """Plot the bootstrap frequency of each lag as a bar, which is dark if the lag was selected."""
    groups = table.groupby("input", sort=False)
    figure = new_figure(7, 1.4 + 1.4 * len(groups))
    panels = figure.subplots(len(groups), sharex=True, squeeze=False)
    for axes, (name, rows) in zip(panels[:, 0], groups, strict=True):
        for is_chosen, colour, label in (True, BLUE, "chosen"), (False, LIGHT_GREY, "not chosen"):
            bars = rows[rows.chosen == is_chosen]
            axes.bar(bars.lag, bars.share, color=colour)
            axes.fill_between([], [], color=colour, label=label)
        axes.set(ylim=(0, 1.05), ylabel="Share of resamples", title=escape_math(name))
    axes.set_xlabel("Lag (steps)")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper right", ncols=2)
    return figure
