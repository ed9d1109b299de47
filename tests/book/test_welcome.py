"""The figure and the sentence under Welcome's example reflect edits to its source."""

from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import pandas as pd
import pytest

NOTEBOOK_PATH = Path(__file__).parents[2] / "book" / "welcome.ipynb"
CO2_SOURCE = "lt.datasets.co2()"
TRAINING_SOURCE = 'y[:"1999"]'


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({TRAINING_SOURCE: f"{TRAINING_SOURCE}, max_lag=30"}, "those up to 30 did"),
        ({"(104)": "(52)"}, "Over the 52 values"),
        ({"(104)": "(156)"}, "Over the 105 values"),  # the series ends there
        (
            {CO2_SOURCE: "list(lt.datasets.henon(300))", TRAINING_SOURCE: "y[:280]"},
            "Over the 20 values",
        ),
        ({CO2_SOURCE: f"{CO2_SOURCE}.resample('MS').mean().to_period()"}, "Over the 24 values"),
    ],
)
def test_summary_reflects_edits_to_the_example(edits, expected, monkeypatch):
    example, figure, sentence, *_ = (
        cell.source for cell in nbformat.read(NOTEBOOK_PATH, 4).cells if cell.cell_type == "code"
    )
    for old, new in edits.items():
        example = example.replace(old, new)
    displayed = []
    plt.switch_backend("Agg")
    monkeypatch.setattr(plt, "show", lambda: plt.close("all"))
    monkeypatch.setattr("IPython.display.display", displayed.append)
    with plt.rc_context(), pd.option_context("display.max_colwidth", 50):
        exec("\n".join([example, figure, sentence]), {})
    assert expected in displayed[0].data
