"""Real series. The README of the bundled data gives their sources and licences."""

import hashlib
import os
from dataclasses import dataclass
from importlib import resources
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd

FRASER_URL = (
    "https://raw.githubusercontent.com/FinYang/tsdl/"
    "56e091544cb81e573ee6db20c6f9cd39c70e6243/data-raw/monthly/fraser.dat"
)
FRASER_SHA256 = "69c3c50a49c1fae8f0c2ea73d8ce25e900819db6a0d90c7c28bd119c4e02151c"


class DataUnavailableError(FileNotFoundError, ValueError):
    """A data file that the package does not ship was missing, or was not the right file."""


def fraser() -> pd.Series:
    """Load the Fraser River's monthly mean flow at Hope, in m³/s, March 1912 to December 1990.

    The file is read from the directory named by the environment variable ``LAGTOOLS_DATA`` if that
    is set, and otherwise downloaded once into your cache. Both papers model the natural logarithm.

    Raises
    ------
    DataUnavailableError
        If the file can be neither found nor downloaded, or if its checksum is wrong.

    Examples
    --------
    >>> flow = fraser()
    >>> len(flow), f"{flow.index[0]:%B %Y}"
    (946, 'March 1912')
    """
    data_directory = os.environ.get("LAGTOOLS_DATA")
    try:
        path = Path(data_directory, "fraser.dat") if data_directory else Path(_download_fraser())
        content = path.read_bytes()
        if hashlib.sha256(content).hexdigest() != FRASER_SHA256:
            raise ValueError(f"Its SHA256 is not {FRASER_SHA256}.")
    except (OSError, ValueError) as error:  # a proxy's login page fails the checksum
        location = f"in {data_directory}" if data_directory else "to be downloaded"
        raise DataUnavailableError(
            f"The Fraser River file {location} is missing, or has the wrong SHA256. Save "
            f"{FRASER_URL} as fraser.dat in a directory, and name that directory in the "
            "environment variable LAGTOOLS_DATA."
        ) from error
    _title, _, body = content.partition(b"\n")
    flow = np.array(body.split(), dtype=float)
    # The file's title says 1913, but 946 months that end in December 1990 start in 1912.
    months = pd.date_range("1912-03", periods=len(flow), freq="MS", name="month")
    return pd.Series(flow, months, name="flow")


def laser() -> pd.Series:
    """Load the intensity of a far-infrared laser: series A of the Santa Fe competition.

    Examples
    --------
    >>> len(laser())
    10093
    """
    return pd.read_csv(_open_bundled_file("santafe_laser.csv"), dtype=float)["intensity"]


def bikeshare() -> pd.DataFrame:
    """Load the hourly bike rentals of 2011, with the weather. The index lacks 115 hours.

    Examples
    --------
    >>> list(bikeshare())
    ['bikers', 'temp', 'hum', 'windspeed', 'workingday', 'holiday']
    """
    file = _open_bundled_file("bikeshare_hourly.csv")
    return pd.read_csv(file, index_col="time", parse_dates=True)


def event_related_fmri() -> pd.DataFrame:
    """Load an event-related fMRI series, 2 s a scan. An event of 0 is none; 1–6 are trial types.

    Examples
    --------
    >>> scans = event_related_fmri()
    >>> len(scans), list(scans)
    (3360, ['bold', 'events'])
    """
    return pd.read_csv(_open_bundled_file("fmri_event_related.csv")).astype({"events": int})


@dataclass(frozen=True, eq=False)
class Scans:
    """One slice of a block-design fMRI experiment.

    Attributes
    ----------
    bold
        Raw intensities, shape (scans, 40, 20); 0 outside the brain.
    run
        The run of each scan, 1 to 12.
    category
        What the subject saw at each scan; ``"rest"`` is the baseline.
    """

    bold: np.ndarray
    run: np.ndarray
    category: np.ndarray


def haxby() -> Scans:
    """Load one slice of one subject of Haxby et al. (2001), 2.5 s a scan (CC BY-SA 3.0).

    Examples
    --------
    >>> haxby().bold.shape
    (1452, 40, 20)
    """
    with np.load(_open_bundled_file("haxby_slice.npz")) as arrays:
        return Scans(arrays["bold"].astype(float), arrays["run"].astype(int), arrays["category"])


def sunspots() -> pd.Series:
    """Load the yearly sunspot numbers that statsmodels ships.

    Examples
    --------
    >>> sunspots().index.year[[0, -1]].tolist()
    [1700, 2008]
    """
    from statsmodels.datasets import sunspots as source

    table = source.load_pandas().data
    first_year = int(table["YEAR"].min())
    years = pd.date_range(str(first_year), periods=len(table), freq="YS", name="year")
    return pd.Series(table["SUNACTIVITY"].to_numpy(), years, name="sunspots")


def co2() -> pd.Series:
    """Load the weekly CO₂ at Mauna Loa that statsmodels ships, in ppm. Missing weeks are NaN.

    Examples
    --------
    >>> len(co2()), int(co2().isna().sum())
    (2284, 59)
    """
    from statsmodels.datasets import co2 as source

    return source.load_pandas().data["co2"].rename_axis("week")


def _open_bundled_file(name: str) -> BytesIO:
    return BytesIO(resources.files("lagtools.data").joinpath(name).read_bytes())


def _download_fraser() -> str:
    import pooch

    # pooch announces a download on stderr, so a notebook's first run would differ from the rest.
    logger = pooch.get_logger()
    was_disabled = logger.disabled
    logger.disabled = True
    try:
        return pooch.retrieve(FRASER_URL, FRASER_SHA256, "fraser.dat", pooch.os_cache("lagtools"))
    finally:
        logger.disabled = was_disabled
