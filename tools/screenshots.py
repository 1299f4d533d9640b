"""The manual's screenshots. The windowed tests take them, the tutorial's at the usual detail."""

import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image
from sheets import DOCS

_VIEWPORT, _DIALOG = (0, 26, 1578, 980), (8, 531, 945, 1066)  # of a 1920 by 1080 window
_CROPS = {"tutorial-add": _DIALOG, "tutorial-render": None}
_IMPORT_DIALOG = 10, 207, 774, 789  # of a 1280 by 800 window
_WIDTH = 1200


def save_screenshots(folder: Path) -> None:
    for path in folder.glob("tutorial-*.png"):
        picture = Image.open(path).convert("RGB").crop(_CROPS.get(path.stem, _VIEWPORT))
        picture.thumbnail((_WIDTH, _WIDTH), Image.Resampling.LANCZOS)
        picture.save(DOCS / "images" / f"{path.stem}.jpg", quality=85, subsampling=0)


@contextlib.contextmanager
def _screenshots_of(test: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | {"KARST_SCREENSHOTS": folder, "KARST_FINE_SCREENSHOTS": "1"}
        dev = Path(__file__).with_name("dev.py")
        subprocess.run([sys.executable, dev, "window", "-k", test], env=env, check=True)
        yield Path(folder)


def tutorial() -> None:
    with _screenshots_of("tutorial") as folder:
        save_screenshots(folder)


def import_dialog() -> None:
    with _screenshots_of("survey") as folder:
        Image.open(folder / "import-window.png").crop(_IMPORT_DIALOG).save(DOCS / "images" / "import-dialog.png")
