import ctypes
import gc
import os
import sys
from pathlib import Path

import pytest

import karst


@pytest.fixture(scope="session", autouse=True)
def empty_profile(tmp_path_factory):
    os.environ["BLENDER_USER_RESOURCES"] = str(tmp_path_factory.mktemp("profile"))


@pytest.fixture(scope="session", autouse=True)
def disabled_at_the_end():
    """As Blender disables its add-ons when it quits. It crashes if what they keep on the GPU is left."""
    yield
    if "karst.addon" in sys.modules:
        karst.unregister()


@pytest.fixture(scope="module", autouse=True)
def quick_collections():
    """Karst collects garbage whenever a terrain stops. Looking at all that Numba has compiled would slow every test."""
    gc.collect()
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.fixture
def reference():
    """Third-party files that are not in the repository. CI must not pass over them unnoticed."""
    named = os.environ.get("KARST_REFERENCE_DATA")
    if named and Path(named).is_dir():
        return Path(named)
    reason = "KARST_REFERENCE_DATA does not name a folder of reference files"
    if os.environ.get("CI") and not os.environ.get("KARST_NO_REFERENCE_DATA"):
        pytest.fail(f"{reason}; set KARST_NO_REFERENCE_DATA=1 if that is meant")
    pytest.skip(reason)


@pytest.fixture
def bpy():
    """Blender with Karst registered, and a scene that holds only a camera."""
    import bpy

    karst.register()
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    bpy.data.batch_remove([bpy.data.objects["Cube"], bpy.data.objects["Light"], bpy.data.meshes["Cube"]])
    return bpy


@pytest.fixture
def bpy_wheel():
    import bpy

    if bpy.app.binary_path:
        pytest.skip("starts a Python that imports bpy, which only the wheel allows")


@pytest.fixture
def dask(bpy_wheel):
    if os.name == "nt" and hasattr(ctypes.windll.ntdll, "wine_get_version"):
        pytest.skip("Dask waits for a coarse tick of Windows' clock, which Wine's never makes")


@pytest.fixture
def terrain(bpy):
    """A small flat terrain that builds on the main thread."""
    terrain = karst.add_terrain("flat")
    terrain.settings.view_distance, terrain.settings.split_factor = 150, 1
    terrain.settings.workers, terrain.settings.swap_linger = 0, 0
    return terrain


@pytest.fixture
def flat():
    return karst.World(karst.Landscape.preset("flat"))


@pytest.fixture
def no_solving(monkeypatch):
    """Call it to forget every result of drainage, and to fail on any further solve."""
    from karst.core.base.lru import Lru
    from karst.core.drainage import solving

    def forbid():
        monkeypatch.setattr(solving, "_solved", Lru(0))
        monkeypatch.setattr(solving, "Incision", None)

    return forbid
