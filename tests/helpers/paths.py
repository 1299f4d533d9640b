from pathlib import Path

HELPERS = Path(__file__).resolve().parent
ROOT = HELPERS.parents[1]
WORLDS = ROOT / "tests" / "worlds"
