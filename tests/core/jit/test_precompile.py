import os
import subprocess
import sys

import psutil
from paths import ROOT

from karst.core.jit.precompile import precompile
from karst.core.warm_up.exercises import EXERCISES

# Blender imports an extension under a name of its own, and the cache knows modules by name.
AS_AN_EXTENSION = """
import sys, types
for name, path in ("bl_ext", []), ("bl_ext.mine", []), ("bl_ext.mine.karst", [sys.argv[1]]):
    sys.modules[name] = types.ModuleType(name)
    sys.modules[name].__path__ = path
from bl_ext.mine.karst.core.jit import precompile, slot_cache
routines = slot_cache.cache_get, slot_cache.cache_put
assert all(each.awaits_caching for each in routines)
shares = list(precompile.precompile({each.py_func: 1 for each in routines}, 2))
assert shares == sorted(shares) and shares[-1] == 1, shares
assert not any(each.awaits_caching for each in routines)
for each in routines:
    each.load()
print(*(len(each.dispatcher.stats.cache_hits) for each in routines))
"""


def test_what_children_compile_is_found_in_the_cache(tmp_path):
    environment = os.environ | {"KARST_CACHE_DIR": str(tmp_path / "Zoë's cache")}
    printed = subprocess.check_output([sys.executable, "-c", AS_AN_EXTENSION, ROOT], env=environment, cwd=tmp_path)
    assert printed.split() == [b"1", b"1"]


def test_closing_ends_the_children_at_once(tmp_path, monkeypatch):
    monkeypatch.setenv("KARST_CACHE_DIR", str(tmp_path))
    before = set(psutil.Process().children())
    shares = precompile(dict.fromkeys(EXERCISES, 1), 2)
    assert next(shares) == 0
    children = set(psutil.Process().children()) - before
    shares.close()
    assert children and not any(child.is_running() for child in children)
    assert not list(tmp_path.rglob("*.nbi")), "they were ended, not waited for"


def test_children_that_die_leave_the_work_undone_without_hanging(tmp_path, monkeypatch):
    monkeypatch.setenv("KARST_CACHE_DIR", str(tmp_path))
    before = set(psutil.Process().children())
    shares = precompile(dict.fromkeys(EXERCISES, 1), 2)
    next(shares)
    for child in set(psutil.Process().children()) - before:
        child.kill()
    assert not any(shares)
