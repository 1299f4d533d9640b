"""The `karst` command."""

import argparse
import functools
import importlib.util
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import register
from .core.errors import KarstError
from .core.formats.files import existing_file
from .core.settings import Settings, Spec, checked
from .export.folder import ForeignFileError
from .export.options import HeightmapOptions, MeshOptions, Region

_OPTIONS: dict[str, type[Settings]] = {"bake": MeshOptions, "heightmap": HeightmapOptions}
_INTERRUPTED = 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="karst", description="Bake Karst terrain to game-ready files.")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary in ("bake", "write mesh tiles"), ("heightmap", "write heightmaps"):
        command = commands.add_parser(name, help=summary, description=summary)
        command.add_argument("world", type=Path, help="a .blend or .karst file")
        command.add_argument(
            "--region", type=float, nargs=4, required=True, metavar=("X0", "Y0", "X1", "Y1"), help="in metres"
        )
        command.add_argument("--out", type=Path, required=True, metavar="DIR")
        command.add_argument("--terrain", metavar="NAME", help="which terrain, in a .blend that has several")
        command.add_argument("--overwrite", action="store_true", help="replace files that Karst did not write")
        for key, default, spec in _OPTIONS[name].declared():
            assert spec is not None
            kind: dict[str, Any] = (
                {"type": str.lower, "choices": spec.choices} if spec.choices else {"type": type(default)}
            )
            kind = {"action": argparse.BooleanOptionalAction} if isinstance(default, bool) else kind
            command.add_argument(
                f"--{key.replace('_', '-')}", default=default, help=f"{spec.tip} (default: {default})", **kind
            )
        if name == "bake":
            where = command.add_mutually_exclusive_group()
            where.add_argument("--jobs", type=int, default=1, metavar="N", help="local processes")
            where.add_argument("--scheduler", metavar="ADDRESS", help="a Dask cluster to bake on")
    return parser


def _steps(arguments: argparse.Namespace) -> Iterator[Any]:
    kind = _OPTIONS[arguments.command]
    options: Any = kind(**{key: getattr(arguments, key) for key, _, _ in kind.declared()})
    region = Region(*arguments.region)
    jobs = checked("--jobs", getattr(arguments, "jobs", 1), 1, Spec("", "", 1, 256))
    existing_file(arguments.world)
    if "bpy" not in sys.modules and importlib.util.find_spec("bpy") is None:
        raise KarstError('Baking needs Blender as a module; install Karst with the extra: pip install ".[blender]".')
    register()
    from .export import bake, heightmaps, processes, sources

    source = sources.open_source(arguments.world, arguments.terrain)
    if arguments.command == "heightmap":
        return heightmaps.bake_heightmaps(source, region, options, arguments.out, arguments.overwrite)
    runner: bake.Runner = bake.run_here
    if arguments.scheduler:
        runner = functools.partial(processes.run_on_cluster, arguments.scheduler)
    elif jobs > 1:
        runner = functools.partial(processes.run_in_processes, jobs)
    return bake.bake_tiles(source, region, options, arguments.out, arguments.overwrite, runner)


def main(argv: list[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        for done, total, reused in _steps(arguments):
            note = f" ({reused} up to date)" if reused else ""
            print(f"{done} of {total}{note}", end="\r" if sys.stdout.isatty() else "\n", flush=True)
    except KarstError as error:
        hint = " Use another folder, or pass --overwrite." if isinstance(error, ForeignFileError) else ""
        print(f"karst: {error}{hint}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("karst: cancelled. Run the same command to go on.", file=sys.stderr)
        return _INTERRUPTED
    print(f"Baked to {arguments.out}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
