"""A process that fills the kernel cache for its parent.

This file is run as a script, with the name of Karst's package and its folder. Each line of its input names a
routine to compile, or a function to call, and is answered by a line when that is done.
"""

import gc
import importlib
import itertools
import os
import sys
import types

import psutil


def _stand_in_for(package: str, folder: str) -> None:
    """The cache knows modules by name, and only Blender can import an extension by the name that it gives it."""
    for name in itertools.accumulate(package.split("."), "{}.{}".format):
        sys.modules[name] = types.ModuleType(name)
        sys.modules[name].__path__ = [folder] if name == package else []


def serve(package: str, folder: str) -> None:
    psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 19))  # the interface comes first
    gc.disable()  # it would take a tenth of the time, and free little
    _stand_in_for(package, folder)
    for line in sys.stdin:
        module, name = line.split()
        task = getattr(importlib.import_module(module), name)
        task = getattr(task, "routine", task)  # an opcode's
        getattr(task, "compile_alone", task)()
        print(name, flush=True)
    os._exit(0)  # tidying up LLVM takes a while


if __name__ == "__main__":
    serve(*sys.argv[1:])
