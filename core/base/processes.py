"""Starting another Python to talk to over its standard input and output."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

_WINDOWS_FLAGS = "CREATE_NEW_PROCESS_GROUP", "CREATE_NO_WINDOW"


def start_python(*arguments: str | Path, env: dict[str, str], **options: Any) -> "subprocess.Popen[Any]":
    """Start Python in a process group of its own, so Ctrl+C reaches only the parent, which must end it."""
    return subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | env,
        start_new_session=True,
        creationflags=sum(getattr(subprocess, flag, 0) for flag in _WINDOWS_FLAGS),
        **options,
    )


def start_script(
    script: Path, *arguments: str | Path, env: dict[str, str] | None = None, **options: Any
) -> "subprocess.Popen[Any]":
    """Run a script in a child Python that can import the same libraries as this one, other than bpy."""
    # Blender finds an extension's wheels by a path that only it knows.
    paths = {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    return start_python("-P", script, *arguments, env=paths | (env or {}), **options)
