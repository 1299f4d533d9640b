"""Developer commands. Each sets up what it needs under .dev, with the Python that runs it."""

import argparse
import os
import shlex
import sys
import tempfile
from pathlib import Path

import real_blender
import wine
from environment import ROOT, WORK, install_apart, install_validator, python_with, run

_NEWEST_BLENDER, _NEWEST_BPY = "5.3", "bpy==5.3.1"
_PYTEST_BLENDER = "pytest-blender==3.0.8"
_COMMANDS = {
    "demo": "make a place in limestone country, and write a PNG, a .blend and a GLB into demo/",
    "test": f"run the tests, with `--blender {_NEWEST_BLENDER}` first on that Blender; other arguments go to pytest",
    "quick": "run the tests that are not slow and need no graphics driver",
    "window": "run the tests that drive a windowed Blender by mouse; other arguments go to pytest",
    "inside": "run the tests inside that Blender, under pytest-blender; other arguments go to pytest",
    "windows": "run the Windows tests under Wine; other arguments are test files, or go to pytest",
    "lint": "run ruff, mypy and import-linter",
    "build": "make the extension zips in dist/; --platform and --python choose among them",
    "validate": "run Blender's `extension validate` on each zip in dist/",
    "release": "check a tag, and with --index write the repository's index; see tools/release.py",
    "bench": "run the benchmarks; other arguments choose among them",
    "pictures": "render the manual's pictures and write its settings page",
    "setup": "only install what the tests and the linters need",
}
_WINDOWS_TESTS = [ROOT / "tests" / "addon" / name for name in ("test_portability.py", "test_zip.py")]
_WINDOWED_TESTS = "tests/addon/test_window.py"
_CACHES = {"KARST_CACHE_DIR": str(WORK / "cache"), "MESA_SHADER_CACHE_DIR": str(WORK / "shaders")}


def lint() -> None:
    python = python_with("lint")
    run(python, "-m", "ruff", "check", ".")
    run(python, "-m", "ruff", "format", "--check", ".")
    with tempfile.TemporaryDirectory() as folder:
        # The root is the package, so these tools must see it under the package's name.
        Path(folder, "karst").symlink_to(ROOT, target_is_directory=True)
        config, cache = ROOT / "pyproject.toml", WORK / "mypy"
        mypy = python, "-m", "mypy", f"--config-file={config}", f"--cache-dir={cache}"
        run(*mypy, "--exclude=/tools/", "karst", cwd=Path(folder))
        run(*mypy, "--follow-imports=skip", "--ignore-missing-imports", ".", cwd=ROOT / "tools")
        run(python.with_name("lint-imports"), "--no-cache", "--config", config, cwd=Path(folder))


def test(arguments: list[str], env: dict[str, str]) -> None:
    python = python_with("test")
    install_validator()
    if arguments[:1] == ["--blender"]:
        if arguments[1:2] != [_NEWEST_BLENDER] or sys.version_info[:2] != (3, 13):
            sys.exit(f"--blender takes only {_NEWEST_BLENDER}, with Python 3.13. Without it, 3.11 tests Blender 4.5.")
        env = env | {"PYTHONPATH": install_apart(python, _NEWEST_BPY)}
        arguments = arguments[2:]
    run(python, "-m", "pytest", *arguments, env=env)


def window(arguments: list[str]) -> None:
    """Run the windowed tests. Their kernels are cached in their own installation, as a user's are."""
    python = python_with("test")
    real_blender.set_up_screen()
    blender = os.environ.get("KARST_BLENDER") or shlex.quote(str(real_blender.set_up()))
    env = {"KARST_BLENDER": blender, "MESA_SHADER_CACHE_DIR": _CACHES["MESA_SHADER_CACHE_DIR"]}
    run(python, "-m", "pytest", f"--override-ini=testpaths={_WINDOWED_TESTS}", *arguments, env=env)


def inside(arguments: list[str], env: dict[str, str]) -> None:
    python = python_with("test")
    install_validator()
    blender = real_blender.set_up_for_tests()
    env = env | {"PYTHONPATH": install_apart(python, _PYTEST_BLENDER), "KARST_BLENDER": ""}
    # The project's own options switch the plugin off. Without the exit code, a Blender that lacks pytest would pass.
    options = "--override-ini=addopts=--confcutdir=tests -ra", "--blender-executable", blender
    for_blender = "--python-use-system-env", "--python-exit-code", "1"
    run(python, "-m", "pytest", *options, *arguments, "--", *for_blender, env=env)


def set_up() -> None:
    python_with("test")
    install_validator()
    python_with("lint")  # now, since installing would disturb tests that run beside the linters


def windows(arguments: list[str]) -> None:
    wine.set_up()
    files = [Path(each).resolve() for each in arguments if each.endswith(".py")]
    options = [each for each in arguments if not each.endswith(".py")]
    if failed := wine.run_tests(files or _WINDOWS_TESTS, options):
        sys.exit(f"Failed on Windows: {', '.join(file.name for file in failed)}")


def validate() -> None:
    python = python_with()
    validator = next(python.parents[1].rglob("blender_ext.py"))
    for archive in sorted(ROOT.glob("dist/*.zip")) or sys.exit("dist/ holds no zips; run `build` first."):
        run(python, validator, "validate", archive)


def main() -> None:
    listing = "\n".join(f"  {name:9} {summary}" for name, summary in _COMMANDS.items())
    parser = argparse.ArgumentParser(description=__doc__, epilog=listing, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("command", choices=_COMMANDS)
    command = parser.parse_args(sys.argv[1:2]).command
    rest = sys.argv[2:]
    env = {name: os.environ.get(name, value) for name, value in _CACHES.items()}
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # each process that a test starts would take seconds longer
    if command == "lint":
        lint()
    elif command == "windows":
        windows(rest)
    elif command == "build":
        run(sys.executable, "tools/zips.py", ROOT / "dist", *rest)
    elif command == "validate":
        validate()
    elif command == "bench":
        run(python_with("bench"), "benchmarks/run.py", *rest, env=env)
    elif command in ("demo", "pictures", "release"):
        groups = ["test"] if command == "pictures" else []  # for Pillow
        run(python_with(*groups), f"tools/{command}.py", *rest, env=env)
    elif command == "setup":
        set_up()
    elif command == "window":
        window(rest)
    elif command == "inside":
        inside(rest, env)
    elif command == "test":
        test(rest, env)
    elif command == "quick":
        test([*rest, "-m", "not slow and not graphics"], env)


if __name__ == "__main__":
    main()
