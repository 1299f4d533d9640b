import pytest

from karst.core.jit.kernel_cache import folder_name


@pytest.mark.parametrize(
    "line",
    [
        "from .inner.callee import helper",
        "from .inner import callee",
        "from .inner import (\n    other,\n    callee as renamed,\n)",
        "from .exporter import helper",
        "from . import exporter",
    ],
)
def test_a_change_to_a_callee_changes_the_folder_however_it_is_imported(tmp_path, line):
    def folder_with(name, callee):
        package = tmp_path / name
        files = {
            "caller.py": line,
            "inner/callee.py": callee,
            "exporter/__init__.py": "from ..inner.callee import helper",
        }
        for path, text in files.items():
            (package / path).parent.mkdir(parents=True, exist_ok=True)
            (package / path).write_text(text, encoding="utf-8")
        return folder_name("caller", package / "caller.py")

    assert folder_with("first", "helper = 1") == folder_with("same", "helper = 1") != folder_with("new", "helper = 2")
