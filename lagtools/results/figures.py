"""What all figures share. Importing this module imports matplotlib."""

from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

# Okabe and Ito's hues, which colour-blind readers can tell apart, and two greys.
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
RED = "#D55E00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
BLACK = "#222222"
GREY = "#777777"
LIGHT_GREY = "#CCCCCC"


class _SingleDisplayFigure(Figure):
    """A notebook shows a cell's value, and then every open figure: this one closes in between."""

    def _repr_html_(self) -> str | None:
        if "inline" in plt.get_backend():
            plt.close(self)
        return super()._repr_html_()


def new_figure(width: float, height: float) -> Figure:
    """Return an empty pyplot figure, of a size in inches."""
    return plt.figure(
        figsize=(width, height), layout="constrained", FigureClass=_SingleDisplayFigure
    )


def escape_math(name: Any) -> str:
    """Return a user's text, escaped so that matplotlib does not read it as mathematics."""
    return str(name).replace("$", r"\$")
