"""The `karst` command."""

import argparse
import contextlib
import functools
import importlib.util
import io
import re
import signal
import sys
import threading
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

from . import register
from .core.base.checks import Spec, checked
from .core.base.errors import KarstError, printable
from .core.base.files import existing_file
from .core.settings.declaration import Settings
from .export.next_steps import next_step
from .export.options import HeightmapOptions, MeshOptions, Region
from .export.output.folder import ForeignFileError, RegionClashError

_OPTIONS: dict[str, type[Settings]] = {"bake": MeshOptions, "heightmap": HeightmapOptions}
_INTERRUPTED = 130
_NEGATIVE_NUMBER = re.compile(r"-(\.?\d|inf|nan)", re.IGNORECASE)


def _parsing_of(default: Any, spec: Spec) -> dict[str, Any]:
    """The arguments that tell argparse how to read a setting."""
    if isinstance(default, bool):
        return {"action": argparse.BooleanOptionalAction}
    return {"type": str.lower, "choices": spec.choices} if spec.choices else {"type": type(default)}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="karst", description="Bake Karst terrain to game-ready files.")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary in ("bake", "write mesh tiles"), ("heightmap", "write heightmaps"):
        command = commands.add_parser(name, help=summary, description=summary)
        command._negative_number_matcher = _NEGATIVE_NUMBER  # before Python 3.14, -1e3 is taken for an option
        command.add_argument("world", type=Path, help="a .blend or .karst file")
        command.add_argument(
            "--region", type=float, nargs=4, required=True, metavar=("X0", "Y0", "X1", "Y1"), help="in metres"
        )
        command.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write to")
        command.add_argument("--terrain", metavar="NAME", help="which terrain, in a .blend that has several")
        command.add_argument(
            "--overwrite",
            action="store_true",
            help="replace tiles of another region or terrain, and files that Karst did not write",
        )
        for key, default, spec in _OPTIONS[name].declared():
            assert spec is not None
            tip = f"{spec.script_tip} (default: {default})"
            command.add_argument(f"--{key.replace('_', '-')}", default=default, help=tip, **_parsing_of(default, spec))
        if name == "bake":
            where = command.add_mutually_exclusive_group()
            where.add_argument("--jobs", type=int, default=1, metavar="N", help="local processes")
            where.add_argument("--scheduler", metavar="ADDRESS", help="a Dask cluster to bake on")
    return parser


def _options(arguments: argparse.Namespace) -> Any:
    kind = _OPTIONS[arguments.command]
    return kind(**{key: getattr(arguments, key) for key, _, _ in kind.declared()})


def _steps(arguments: argparse.Namespace) -> Generator[Any, None, None]:
    options = _options(arguments)
    region = Region(*arguments.region)
    jobs = checked("--jobs", getattr(arguments, "jobs", 1), 1, Spec("", "", 1, 256))
    existing_file(arguments.world)
    if "bpy" not in sys.modules and importlib.util.find_spec("bpy") is None:
        raise KarstError('Baking needs Blender as a module; install Karst with the extra: pip install ".[blender]".')
    register()
    from .export import bake, sources
    from .export.heights import bake as heightmaps
    from .export.workers import processes

    source = sources.open_source(arguments.world, arguments.terrain)
    if arguments.command == "heightmap":
        return heightmaps.bake_heightmaps(source, region, options, arguments.out, arguments.overwrite)
    runner: bake.Runner = bake.run_here
    if arguments.scheduler:
        runner = functools.partial(processes.run_on_cluster, arguments.scheduler)
    elif jobs > 1:
        runner = functools.partial(processes.run_in_processes, jobs)
    return bake.bake_tiles(source, region, options, arguments.out, arguments.overwrite, runner)


@contextlib.contextmanager
def _interruptions() -> Iterator[threading.Event]:
    """Ctrl+C sets the event, and only a second one raises: Blender and Numba turn that into other errors."""
    interrupted = threading.Event()

    def interrupt(*_: object) -> None:
        if interrupted.is_set():
            raise KeyboardInterrupt
        interrupted.set()

    names = ("SIGINT", "SIGBREAK") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    left_alone = signal.SIG_IGN, None  # None stands for Blender's own handler, which Python could not put back
    before = {each: signal.signal(each, interrupt) for each in numbers if signal.getsignal(each) not in left_alone}
    try:
        yield interrupted
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _run(arguments: argparse.Namespace, interrupted: threading.Event) -> None:
    last = None
    with contextlib.closing(_steps(arguments)) as steps:
        for progress in steps:
            if progress.notice:
                print(f"karst: {progress.notice}", file=sys.stderr)
            elif progress != last:
                done, total, reused, _ = last = progress
                note = f" ({reused} up to date)" if reused else ""
                print(f"{done} of {total}{note}", end="\r" if sys.stdout.isatty() else "\n", flush=True)
            if interrupted.is_set():
                raise KeyboardInterrupt
    print(next_step(arguments.out, _options(arguments)))


def _way_out(error: KarstError) -> str:
    if isinstance(error, RegionClashError):
        return " Use another folder, bake each region with --world-grid, or pass --overwrite."
    return " Use another folder, or pass --overwrite." if isinstance(error, ForeignFileError) else ""


def main(argv: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a pipe on Windows has a code page that lacks most letters
    with _interruptions() as interrupted:
        arguments = _parser().parse_args(argv)
        try:
            _run(arguments, interrupted)
        except BaseException as error:
            if interrupted.is_set() or isinstance(error, KeyboardInterrupt):
                advice = " Run the same command to go on." if arguments.command == "bake" else ""
                print(f"karst: cancelled.{advice}", file=sys.stderr)
                return _INTERRUPTED
            if not isinstance(error, KarstError):
                raise
            print(printable(f"karst: {error}{_way_out(error)}"), file=sys.stderr)
            return 1
        print(f"Baked to {arguments.out}")
        return 0


if __name__ == "__main__":
    sys.exit(main())
