"""The book's figure style and its way of stating results.

They live in the package so that a notebook copied out of the repository still runs.
"""

import matplotlib.pyplot as plt
import pandas as pd
from cycler import cycler

from .results.figures import BLACK, BLUE, GREEN, ORANGE, PURPLE, RED
from .results.figures import GREY as GREY
from .results.figures import LIGHT_GREY as LIGHT_GREY
from .results.figures import SKY as SKY
from .results.formatting import lag_text as lag_text
from .results.formatting import sig as sig

NOTICE = "*The book has a remark here, which does not hold for this data or these settings.*"


def use_style() -> None:
    """Set the one matplotlib style of the book.

    Each colour has its own dash pattern, so that figures read in grey. The background is opaque,
    so that they read on a dark page. Tables show long cells in full.

    Examples
    --------
    >>> import matplotlib
    >>> with matplotlib.rc_context(), pd.option_context("display.max_colwidth", 50):
    ...     use_style()
    ...     matplotlib.rcParams["figure.facecolor"]
    'white'
    """
    pd.set_option("display.max_colwidth", None)
    plt.style.use(
        {
            "figure.figsize": (7, 3.2),
            "figure.dpi": 110,
            "figure.facecolor": "white",
            "figure.constrained_layout.use": True,
            "savefig.facecolor": "white",
            "font.size": 10,
            "axes.facecolor": "white",
            "axes.titlesize": 10,
            "axes.titlelocation": "left",
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.axisbelow": True,
            "axes.grid": True,
            "axes.prop_cycle": cycler(
                color=[BLUE, ORANGE, GREEN, RED, PURPLE, BLACK],
                linestyle=["-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 2))],
            ),
            "grid.color": "#EBEBEB",
            "lines.linewidth": 1.5,
            "lines.markersize": 4.5,
            "legend.fontsize": 9,
            "legend.frameon": False,
            "xtick.labelsize": 9,
            "ytick.labelsize": 9,
            "image.cmap": "cividis",
        }
    )


def say(markdown: str, when: object = True) -> None:
    """Display `markdown` as prose in a notebook, so that the numbers in a sentence are computed.

    `when` is the claim that the wording rests on. If an edit has made it false, a short notice
    takes the place of the prose.

    Examples
    --------
    >>> mean = sum([1, 2, 6]) / 3
    >>> say(f"The mean, {sig(mean)}, is above the median.", when=mean > 2)
    <IPython.core.display.Markdown object>
    """
    from IPython.display import Markdown, display

    display(Markdown(markdown if when else NOTICE))
