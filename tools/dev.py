"""Developer commands. Each sets up what it needs under .dev, with the Python that runs it."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import wine
from environment import ROOT, WORK, install_validator, python_with, run

_COMMANDS = {
    "demo": "make a place in limestone country, and write a PNG, a .blend and a GLB into demo/",
    "test": "run the tests; other arguments go to pytest",
    "quick": "run the tests that are not slow and need no graphics driver",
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
    else:
        python = python_with("test")
        install_validator()
        if command == "setup":
            python_with("lint")  # now, since installing would disturb tests that run beside the linters
        elif command == "test":
            run(python, "-m", "pytest", *rest, env=env)
        elif command == "quick":
            run(python, "-m", "pytest", "-m", "not slow and not graphics", *rest, env=env)


if __name__ == "__main__":
    main()
