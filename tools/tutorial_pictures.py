"""The tutorial's screenshots. Its windowed test takes them, at the usual detail."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from sheets import DOCS

_VIEWPORT, _DIALOG = (0, 26, 1578, 980), (8, 531, 945, 1066)  # of a 1920 by 1080 window
_CROPS = {"tutorial-add": _DIALOG, "tutorial-render": None}
_WIDTH = 1200


def save_screenshots(folder: Path) -> None:
    for path in folder.glob("tutorial-*.png"):
        picture = Image.open(path).convert("RGB").crop(_CROPS.get(path.stem, _VIEWPORT))
        picture.thumbnail((_WIDTH, _WIDTH), Image.Resampling.LANCZOS)
        picture.save(DOCS / "images" / f"{path.stem}.jpg", quality=85, subsampling=0)


def tutorial() -> None:
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | {"KARST_SCREENSHOTS": folder, "KARST_FINE_SCREENSHOTS": "1"}
        dev = Path(__file__).with_name("dev.py")
        subprocess.run([sys.executable, dev, "window", "-k", "tutorial"], env=env, check=True)
        save_screenshots(Path(folder))
