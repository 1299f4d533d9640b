"""Whatever happens to the GPU, the process that uses Karst lives on, and leaves none behind."""

import json
import re
import shutil
import subprocess
import sys

import psutil
import pytest
from meshes import settle, shown
from paths import HELPERS

import karst
from karst.core.gpu import device, shader_source

pytestmark = pytest.mark.graphics


@pytest.fixture(params=["vkQueueSubmit", "vkWaitSemaphores"])
def reset_file(request, tmp_path, monkeypatch):
    """The driver is reset when this file is made."""
    if sys.platform != "linux" or not shutil.which("cc"):
        pytest.skip("builds a Vulkan driver around Mesa's")
    subprocess.check_call(["cc", "-shared", "-fPIC", "-o", tmp_path / "driver.so", HELPERS / "resetting_driver.c"])
    manifest = {"file_format_version": "1.0.0", "ICD": {"api_version": "1.3.0", "library_path": "./driver.so"}}
    (tmp_path / "driver.json").write_text(json.dumps(manifest), encoding="utf-8")
    monkeypatch.setenv("VK_DRIVER_FILES", str(tmp_path / "driver.json"))
    monkeypatch.setenv("RESET_FILE", str(tmp_path / "reset"))
    monkeypatch.setenv("RESET_CALL", request.param)
    device.close_devices()
    yield tmp_path / "reset"
    device.close_devices()


def test_after_a_driver_reset_the_cpu_carries_on_and_says_so(terrain, reset_file):
    settings, viewer = terrain.settings, (0, 0, 0)
    settings.view_distance, settings.backend, settings.software_gpu = 60, "gpu", True
    terrain.build(viewer)
    assert terrain.stats()["backend"] == "gpu"
    world = karst.World(karst.Landscape.preset("flat"))
    assert world.mesh_view(viewer, 9, "gpu")
    reset_file.touch()
    with pytest.warns(UserWarning, match="The CPU is meshing instead"):
        assert len(world.mesh_view(viewer, 60, "gpu")) == len(world.mesh_view(viewer, 60))
    terrain.world.sculpt("dig", [viewer], 5)
    settle(terrain, viewer)
    stats = terrain.stats()
    assert stats["backend"] == "cpu" and "The CPU is meshing instead" in stats["notice"] and not stats["error"]
    assert shown(terrain).points[:, 2].min() == pytest.approx(-5, abs=0.1)
    shown(terrain).assert_closed(viewer, 60)


def test_the_process_ends_when_its_parent_is_killed():
    script = "from karst.core.gpu.device import open_device; print(open_device(True).process.pid, flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    _, alive = psutil.wait_procs([child], 5)
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)


def test_the_process_ends_with_the_add_on(bpy):
    process = device.open_device(True).process
    karst.unregister()
    assert not psutil.pid_exists(process.pid)


def test_the_next_adapter_is_tried_when_one_fails(monkeypatch):
    call, opened = device.DeviceProcess.call, []

    def with_a_bad_first_adapter(process, method, *arguments):
        if method == "list_adapters":
            return [("Bad", False), *call(process, method, *arguments)]
        adapter, source, *rest = arguments
        opened.append(process)
        return call(process, method, 0, source if adapter else "not WGSL", *rest)

    device.close_devices()
    monkeypatch.setattr(device.DeviceProcess, "call", with_a_bad_first_adapter)
    assert device.open_device(True).name != "Bad"
    assert [process.is_alive for process in opened] == [False, True]


def test_no_vector_is_written_by_a_variable_index():
    """DirectX 12's compiler, FXC, refuses that. An array may be."""
    source = shader_source.wgsl()
    written = set(re.findall(r"\b(\w+)\[(?!\d+\])[^=;\n]*\] *[-+*|&^]?=(?!=)", source))
    arrays = set(re.findall(r"var(?:<[^>]*>)? (\w+)(?:: | = )array", source))
    assert len(written) > 3 and written <= arrays
