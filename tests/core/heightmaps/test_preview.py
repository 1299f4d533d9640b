import numpy as np
import pytest
from rasters import HILL, UTM, guessed, write_png, write_tiff

from karst.core.heightmaps.dialog.choices import Choices
from karst.core.heightmaps.dialog.preview import Previewer
from karst.core.heightmaps.options import ReadOptions

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")


CHOICES = Choices(ReadOptions(), 2000, (0, 300), False, None, None)


def last_preview(path, **changes):
    return list(Previewer().previews(path, CHOICES._replace(**changes), lambda _: None))[-1]


def test_it_gives_the_size_the_heights_and_the_guesses(tmp_path):
    values = HILL.copy()
    values[:13] = -9999
    preview = last_preview(write_tiff(tmp_path / "a.tif", values, UTM))
    assert (preview.shape, preview.cell_size, preview.void_share) == ((65, 65), (10, 10), 0.2)
    assert preview.heights == (HILL[13:].min(), HILL[13:].max()) and guessed(preview) == {"nodata", "height_scale"}
    preview = last_preview(write_png(tmp_path / "a.png", np.array([[0, 51, 51], [51, 51, 102]], "uint8")))
    assert (preview.cell_size, preview.heights) == ((1000, 1000), (0, 120)) and guessed(preview) == {
        "size",
        "height_range",
    }


def test_its_picture_is_lit_from_the_north_west_and_marks_the_window(tmp_path):
    x, y = np.meshgrid(*[np.arange(-32, 33)] * 2)
    path = write_tiff(tmp_path / "a.tif", 500 - 5 * np.hypot(x, y), UTM)
    whole, marked = (last_preview(path, window=each).picture[..., :3].mean(axis=2) for each in (None, (0, 0, 300, 300)))
    assert whole[64, 64] > whole[64, 192] + 0.05 > whole[192, 192] + 0.1
    assert marked[64, 192] == whole[64, 192] and marked[192, 64] < whole[192, 64] / 2


def test_a_refusal_is_its_problem(tmp_path):
    (tmp_path / "a.raw").write_bytes(bytes(3000))
    assert "not a square" in last_preview(tmp_path / "a.raw").problem
