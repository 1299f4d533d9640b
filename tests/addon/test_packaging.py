import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest
from paths import ROOT


def test_importing_karst_loads_neither_bpy_nor_numba():
    subprocess.run(
        [sys.executable, "-c", "import sys, karst; assert not {'bpy', 'numba', 'numpy'} & set(sys.modules)"], check=True
    )


def test_the_settings_load_no_numba():
    files = [file for file in (ROOT / "core" / "settings").rglob("[!_]*.py") if file.stem != "heightmap_import"]
    imports = "; ".join(f"import karst.{'.'.join(file.relative_to(ROOT).with_suffix('').parts)}" for file in files)
    subprocess.run([sys.executable, "-c", f"import sys; {imports}; assert 'numba' not in sys.modules"], check=True)


def test_the_package_lists_every_folder_and_one_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    folders = [
        ROOT,
        *(file.parent for top in ROOT.glob("*/__init__.py") for file in top.parent.rglob("*.py")),
    ]
    assert {".".join(("karst", *folder.relative_to(ROOT).parts)) for folder in folders} == set(
        project["tool"]["setuptools"]["packages"]
    )
    assert (
        project["project"]["version"]
        == tomllib.loads((ROOT / "blender_manifest.toml").read_text(encoding="utf-8"))["version"]
    )


@pytest.mark.usefixtures("bpy_wheel")
@pytest.mark.parametrize(
    ("variables", "outcome"),
    [({}, "1 skipped"), ({"CI": "1"}, "1 error"), ({"CI": "1", "KARST_NO_REFERENCE_DATA": "1"}, "1 skipped")],
)
def test_missing_reference_data_fails_in_ci_unless_it_is_meant(tmp_path, variables, outcome):
    shutil.copy(ROOT / "tests" / "conftest.py", tmp_path)
    (tmp_path / "test_it.py").write_text("def test_it(reference): pass", encoding="utf-8")
    environment = os.environ | {"CI": "", "KARST_NO_REFERENCE_DATA": "", "KARST_REFERENCE_DATA": "nowhere"} | variables
    run = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, env=environment, capture_output=True)
    assert outcome.encode() in run.stdout


def test_every_property_has_a_tooltip(bpy):
    def untold(struct):
        for each in struct.properties:
            if (
                each.is_runtime
                and not each.is_hidden
                and each.type in ("POINTER", "COLLECTION")
                and each.fixed_type.identifier.startswith("Karst")
            ):
                yield from untold(each.fixed_type)
            elif each.is_runtime and not each.is_hidden and not each.description:
                yield each.identifier

    for owner, name in (
        (bpy.types.Object, "karst"),
        (bpy.types.Object, "karst_export"),
        (bpy.types.WindowManager, "karst"),
    ):
        assert not list(untold(owner.bl_rna.properties[name].fixed_type))


def pages_with_examples():
    for page in sorted((ROOT / "docs").glob("*.md")):
        if b"```python" in page.read_bytes():
            yield pytest.param(page.name, marks=[pytest.mark.graphics] if page.name == "gpu.md" else [])


@pytest.mark.parametrize("page", list(pages_with_examples()))
def test_the_manuals_examples_run(bpy, page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL):
        exec(example, names)
    assert "karst" in names
