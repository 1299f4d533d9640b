"""Scripts that were written for Karst 0.1.0 still run, and get what they got."""

import dataclasses
import json
from pathlib import Path

import pytest
from public_names import public_names, results_of, scripts_of

from karst.core.heightmaps.options import ReadOptions
from karst.core.settings.brush import Brush

FOLDER = Path(__file__).with_name("first_release")
SCRIPTS = scripts_of(FOLDER / "scripts.md")


def pinned(name):
    return json.loads((FOLDER / name).read_text(encoding="utf-8"))


def still_holds(fact, then, now):
    """A range or a choice may grow, and what was required may get a default."""
    if fact == "range":
        return now is not None and now[0] <= then[0] and now[1] >= then[1]
    if fact == "choices":
        return set(then) <= set(now or ())
    return fact == "required" or then == now


def test_every_public_name_keeps_its_arguments_defaults_ranges_and_choices(bpy):
    released, present = pinned("names.json"), public_names(bpy, Brush)
    for option in dataclasses.fields(ReadOptions):  # which it now takes as **options
        present[f"read_heightmap({option.name})"] = {"kind": "KEYWORD_ONLY", "default": repr(option.default)}
    assert sorted(released.keys() - present.keys()) == []
    changed = [
        f"{name}: {fact} was {then}, and is {present[name].get(fact)}"
        for name, facts in released.items()
        for fact, then in facts.items()
        if not still_holds(fact, then, present[name].get(fact))
    ]
    assert changed == []


def test_nothing_that_was_released_requires_more(bpy):
    released = pinned("names.json")
    callers = {name.partition("(")[0] for name in released} | {"karst bake", "karst heightmap"}
    required = [name for name, facts in public_names(bpy, Brush).items() if facts.get("required")]
    of_released = [name for name in required if name.partition("(")[0].partition(" --")[0] in callers]
    assert of_released
    assert [name for name in of_released if not released.get(name, {}).get("required")] == []


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.graphics] if name == "gpu" else []) for name in SCRIPTS]
)
def test_a_script_makes_the_ground_that_it_made(bpy, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert results_of(SCRIPTS[name]).items() >= pinned("results.json")[name].items()
