"""Loading rasterio, which takes a moment and so waits until a file needs it."""

import contextlib
import warnings
from collections.abc import Iterator
from typing import Any

from ...base.errors import KarstError

_SETTINGS = {
    "GDAL_CACHEMAX": 192 << 20,  # it would take a twentieth of the machine's memory
    "GDAL_NUM_THREADS": "1",  # files come through Python, on the thread that opened them
    "GTIFF_REPORT_COMPD_CS": "YES",
    "AAIGRID_DATATYPE": "Float64",
    "GTIFF_HONOUR_NEGATIVE_SCALEY": "YES",
    "GDAL_PNG_WHOLE_IMAGE_OPTIM": "NO",  # it does not notice a truncated file
}


@contextlib.contextmanager
def rasterio_environment() -> Iterator[Any]:
    """Import rasterio, enter an Env with Karst's GDAL settings, and yield the module."""
    try:
        import rasterio
        import rasterio.abc
        import rasterio.warp
    except ImportError as error:
        raise KarstError(f"Elevation files need rasterio, which cannot be loaded: {error}.") from error
    with rasterio.Env(**_SETTINGS), warnings.catch_warnings():
        warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
        # QGIS and PostGIS point PROJ_LIB at a database of another version, and every Env follows it.
        if folder := rasterio.env.PROJDataFinder().search_wheel():
            rasterio.env.set_proj_data_search_path(folder)
        yield rasterio


@contextlib.contextmanager
def gdal_errors(what: str) -> Iterator[None]:
    """Turn them into a refusal that starts with `what`."""
    from rasterio._err import CPLE_BaseError
    from rasterio.errors import CRSError, RasterioError

    try:
        yield
    except (RasterioError, CRSError, CPLE_BaseError, UnicodeDecodeError) as error:
        raise KarstError(f"{what}: {first_cause(error)}.") from error


def first_cause(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    words = (word for word in str(error).split() if "/vsi" not in word)
    return " ".join(words).rstrip(".")[:200]
