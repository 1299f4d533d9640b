"""A GeoTIFF that gives its unit only by an EPSG code, so that reading it takes PROJ's database."""

import numpy as np
from PIL import Image

HEIGHTS = [[10, 20, 30], [40, 50, 60]]
CELL_METRES = 10 * 1200 / 3937  # ten US survey feet
_PIXEL_SCALE, _TIE_POINT, _GEO_KEYS = 33550, 33922, 34735
_MODEL_TYPE, _PROJECTED, _PROJECTED_CRS, _LONG_ISLAND_IN_FEET = 1024, 1, 3072, 2263


def write_survey(path):
    """Through Pillow, since GDAL would also write the unit into the file."""
    header = 1, 1, 0, 2
    tags = {
        _PIXEL_SCALE: (10.0, 10.0, 0.0),
        _TIE_POINT: (0.0, 0.0, 0.0, 1_000_000.0, 200_000.0, 0.0),
        _GEO_KEYS: (*header, _MODEL_TYPE, 0, 1, _PROJECTED, _PROJECTED_CRS, 0, 1, _LONG_ISLAND_IN_FEET),
    }
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(np.array(HEIGHTS, np.float32)).save(path, tiffinfo=tags)
    return path
