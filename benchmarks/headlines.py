"""Build the README's table of headline figures from the result files.

``python -m benchmarks.headlines`` rewrites the table in place. It imports no peer, so the tests can
check that the README is current. Each row's peer is the one with the best result, not a fixed one.
"""

import json
import re
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.result_files import Row, read_results

README_PATH = Path(__file__).parent.parent / "README.md"
PUBLISHED_PATH = Path(__file__).parent / "published.json"
PARTS = ("accuracy", "deterministic", "nonlinear", "competitions", "m4", "speed")
HEADER = (
    "| Data and measure | Call | `lagtools` | Strongest peer | Ahead |\n|---|---|---|---|---|\n"
)
TABLE_PATTERN = re.compile(r"^\| Data and measure \|.*\n(?:\|.*\n)+", re.MULTILINE)
LAGTOOLS_TOOLS = (
    *("lagtools", "ERD", "ERD + elimination", "plain mean", "selected model"),
    *("kernel", "mlp", "polynomial", "linear"),
)
PEER_DESCRIPTIONS = {
    "abess, tuned": "abess, tuned on such series",
    "known terms": "regression on the true terms, then tuned abess",
    "known terms, untuned": "regression on the true terms, then abess",
    "STL + outliers": "STL, an outlier rule, then tuned abess",
    "SETAR, tuned": "a threshold autoregression, tuned on such series",
    "Mean of three": "mean of AutoETS, AutoARIMA and AutoTheta",
    "Median of four": "median of AutoETS, AutoARIMA, AutoTheta and AutoCES",
    "Mean of ETS and Theta": "mean of AutoETS and AutoTheta",
    "Naive": "the naive forecast",
    "RandomWalkWithDrift": "the naive forecast with drift",
    "autocovariance": "matching pursuit on the autocovariances, told the number of lags",
    "autocovariance + BIC": "matching pursuit on the autocovariances, with BIC",
}
SELECT_CALL = "`select_lags(y, 30)`"
FORECAST_CALL = "`select_lags(y).forecast(h)`"


@dataclass(frozen=True)
class Headline:
    """The cells of one row of the table."""

    data: str
    call: str
    lagtools: str
    peer: str
    leader: str


def name_leader(lagtools_lead: float, standard_error: float) -> str:
    """Return the side that is ahead by more than two standard errors, or "level"."""
    if abs(lagtools_lead) <= 2 * standard_error:
        return "level"
    return "`lagtools`" if lagtools_lead > 0 else "peer"


def _describe_peer(tool: str) -> str:
    return PEER_DESCRIPTIONS.get(tool, tool)


def _index_by_tool(rows: list[Row], **labels: object) -> pd.DataFrame:
    matching = [row for row in rows if labels.items() <= row.items()]
    return pd.DataFrame(matching).set_index("tool")


def _get_peers(table: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of the peers that ran on every series."""
    is_complete = table.series == table.series.max()
    return table[is_complete].drop(list(LAGTOOLS_TOOLS), errors="ignore")


def _format_recovery(counts: pd.Series) -> str:
    return f"{counts.exact / counts.series:.0%}"


def _compare_recovery(data: str, call: str, table: pd.DataFrame) -> Headline:
    """Compare the first tool of `table` with the peer that is exact most often."""
    peer = table.loc[_get_peers(table).exact.idxmax()]
    leader = name_leader(peer.wins - peer.losses, np.sqrt(peer.wins + peer.losses))
    peer_text = f"{_format_recovery(peer)} ({_describe_peer(peer.name)})"
    return Headline(data, call, _format_recovery(table.iloc[0]), peer_text, leader)


def _build_recovery_headlines(results: Row) -> list[Headline]:
    headlines = []
    for length in 200, 500, 2000:
        labels = {"process": "sparse", "noise": "gaussian", "length": length}
        table = _index_by_tool(results["accuracy"]["recovery"], **labels)
        data = f"Simulated autoregressions, {length:,} values: exactly the true lags"
        headlines.append(_compare_recovery(data, SELECT_CALL, table))

    scenarios = {
        "trend + season + outlier": "a trend, a season and an outlier",
        "shift": "a level shift",
    }
    for scenario, description in scenarios.items():
        labels = {"setting": "500 months", "scenario": scenario}
        table = _index_by_tool(results["deterministic"]["recovery"], **labels)
        data = f"The same, 500 months with {description}"
        headlines.append(_compare_recovery(data, SELECT_CALL, table))

    processes = pd.DataFrame(results["nonlinear"]["processes"])
    thresholds = processes.query("kind == 'threshold' and group != 'with a trend'")
    table = thresholds.groupby("tool", sort=False).sum(numeric_only=True)
    data = "Simulated threshold processes, 200 values: exactly the true lags"
    default_recovery = _format_recovery(table.loc["linear"])
    call = f'`select_lags(y, 10, model="kernel")`; the default model gets {default_recovery}'
    return [*headlines, _compare_recovery(data, call, table)]


def _compare_errors(data: str, table: pd.DataFrame, metric: str, decimals: int) -> Headline:
    peer = table.loc[_get_peers(table)[metric].idxmin()]
    leader = name_leader(peer[f"{metric}_ratio"] - 1, peer[f"{metric}_ratio_error"])
    lagtools_text = f"{table.loc['lagtools', metric]:.{decimals}f}"
    peer_text = f"{peer[metric]:.{decimals}f} ({_describe_peer(peer.name)})"
    return Headline(data, FORECAST_CALL, lagtools_text, peer_text, leader)


def _compare_coverage(data: str, table: pd.DataFrame) -> Headline:
    distances = abs(table.coverage - 0.95)
    peer = table.loc[distances[_get_peers(table).index].idxmin()]
    standard_error = np.hypot(peer.coverage_error, table.coverage_error["lagtools"])
    leader = name_leader(distances[peer.name] - distances["lagtools"], standard_error)
    peer_text = f"{peer.coverage:.1%} ({_describe_peer(peer.name)})"
    return Headline(data, FORECAST_CALL, f"{table.coverage['lagtools']:.1%}", peer_text, leader)


def _build_competition_headlines(competitions: Row) -> list[Headline]:
    complete = _index_by_tool(competitions["all_series"]["overall"])
    sample = _index_by_tool(competitions["sample"]["overall"])
    complete_data = (
        f"M1, M3 and tourism, all {complete.series.max():,} series: forecast error (MASE)"
    )
    sample_data = f"A sample of {sample.series.max():,} of them, with slower peers: MASE"
    return [
        _compare_errors(complete_data, complete, "mase", decimals=2),
        _compare_errors(sample_data, sample, "mase", decimals=2),
        _compare_errors("That sample: score of the 95% intervals (MSIS)", sample, "msis", 1),
        _compare_coverage("That sample: values inside the 95% intervals", sample),
    ]


def _build_m4_headline(set_name: str, m4: Row, published: Row) -> Headline:
    """Published figures have no standard error, so the lowest MASE is ahead."""
    table = _index_by_tool(m4["sets"], set=set_name)
    mase = table.mase["lagtools"]
    peer_mases = {name: figures[set_name]["mase"] for name, figures in published["m4"].items()}
    peer_text = "; ".join(f"{value:.3f} ({name})" for name, value in peer_mases.items())
    best_peer = min(peer_mases, key=peer_mases.__getitem__)
    leader = "`lagtools`" if mase < peer_mases[best_peer] else best_peer
    data = f"{set_name}, all {table.series['lagtools']} series: MASE"
    return Headline(data, FORECAST_CALL, f"{mase:.3f}", f"As published: {peer_text}", leader)


def _build_speed_headline(speed: Row) -> Headline:
    """The sides are level if their interquartile ranges overlap."""
    job = speed["jobs"]["1,000,000 values, 500 lags"]
    timing = job["lagtools"]["default"]
    peer, peer_timing = min(job["peers"].items(), key=lambda item: item[1]["seconds"])
    leader = "level"
    if timing["quartiles"][1] < peer_timing["quartiles"][0]:
        leader = "`lagtools`"
    elif peer_timing["quartiles"][1] < timing["quartiles"][0]:
        leader = "peer"
    return Headline(
        "A simulated autoregression, a million values: time",
        "`select_lags(y, 500)`",
        f"{1000 * timing['seconds']:,.0f} ms",
        f"{1000 * peer_timing['seconds']:,.0f} ms ({_describe_peer(peer)})",
        leader,
    )


def load_results() -> Row:
    """Return the results that the table needs, by part, and the published figures."""
    results = {part: read_results(part) for part in PARTS}
    return results | {"published": json.loads(PUBLISHED_PATH.read_bytes())}


def format_table(results: Row) -> str:
    """Return the Markdown table for `results`, which are those of `load_results`."""
    headlines = [
        *_build_recovery_headlines(results),
        *_build_competition_headlines(results["competitions"]),
        _build_m4_headline("M4 hourly", results["m4"], results["published"]),
        _build_m4_headline("M4 weekly", results["m4"], results["published"]),
        _build_speed_headline(results["speed"]),
    ]
    return HEADER + "".join(f"| {' | '.join(astuple(row))} |\n" for row in headlines)


def update_readme() -> None:
    """Replace the README's table."""
    table = format_table(load_results())
    text, table_count = TABLE_PATTERN.subn(table, README_PATH.read_text(encoding="utf-8"))
    if table_count != 1:
        raise ValueError(f"README.md must have one table of headline figures, not {table_count}.")
    README_PATH.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    update_readme()
