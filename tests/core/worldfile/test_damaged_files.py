"""Fuzzing the pinned .karst files. KARST_FUZZ_TURNS makes it longer."""

import contextlib
import json
import os
import re

import numpy as np
import pytest
from mangling import kind_of, mangled, places_of_interest, use
from paths import ROOT, WORLDS

from karst import KarstError, World
from karst.core.field.edits.edits import Edits
from karst.core.worldfile import world_file
from karst.core.worldfile.edit_records import _MAPS, SHEETS_RECORD, edit_records, edits_after
from karst.core.worldfile.records import decode_record, encode_record

TURNS = int(os.environ.get("KARST_FUZZ_TURNS", 16))  # for each kind of record in each file
FILES = sorted(WORLDS.glob("*.karst"))
each_file = pytest.mark.parametrize("source", FILES, ids=lambda file: file.stem)


def all_records():
    return [each for file in FILES for each in world_file._read_records(file).items()]


def test_the_pinned_files_hold_every_kind_of_record():
    assert {name.partition("/")[0] for name, _ in all_records()} == {*world_file._KNOWN, *_MAPS, SHEETS_RECORD}


def test_the_specification_has_every_kind_of_record_and_all_that_its_header_says():
    page = (ROOT / "docs" / "file-format.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (`.*?`) \| (.*) \|$", page.partition("## Records")[2], re.MULTILINE)
    specified = {
        re.sub(r"\b(KEY|S)\b", "N", name): text for names, text in rows for name in re.findall("`(.*?)`", names)
    }
    for name, record in all_records():
        text = specified[kind_of(name)]
        if record[8:9] == b"{" and not text.startswith("As `elevation`"):
            assert [key for key in json.loads(bytes(record[8:])) if f"`{key}`" not in text] == [], name


@each_file
def test_every_damaged_byte_is_noticed(tmp_path, source):
    data, path, rng = source.read_bytes(), tmp_path / "w.karst", np.random.default_rng(0)
    for at in [*range(60), *rng.integers(len(data), size=150)]:
        for damaged in data[:at], data[:at] + bytes([data[at] ^ (1 << (at % 8))]) + data[at + 1 :]:
            path.write_bytes(damaged)
            with pytest.raises(KarstError, match=r"w\.karst"):
                World.load(path)


@pytest.mark.slow
@each_file
def test_mangled_records_with_good_checksums_load_or_are_refused(tmp_path, monkeypatch, source):
    original, places = world_file._read_records(source), places_of_interest(World.load(source))
    rng, path, loaded = np.random.default_rng(0), tmp_path / "w.karst", []
    for kind in sorted(set(map(kind_of, original))) * TURNS:
        records = mangled(original, rng.choice([name for name in original if kind_of(name) == kind]), rng)
        monkeypatch.setattr(world_file, "_records", lambda _, records=records: records.items())
        path.write_bytes(b"".join(world_file.field_bytes(None)))
        loaded.append(False)
        with contextlib.suppress(KarstError):
            use(World.load(path), places)
            loaded[-1] = True
    assert 0.1 < np.mean(loaded) < 0.8


@pytest.mark.timeout(120, method="thread")  # a kernel that loops cannot be interrupted
def test_a_page_with_the_last_key_of_its_channel_hangs_nothing(flat):
    flat.sculpt("raise", [(0, 0, 0)], radius=8)
    name, record = next(each for each in edit_records(flat._field.edits).items() if each[0].startswith("tiles/"))
    last = f"tiles/{(1 << 49) - 1:x}"
    edits = edits_after(Edits(), {last: encode_record(last, bytes(decode_record(name, record)))})
    assert flat._field.with_edits(edits).hashes((0, 0, 0), (8, 8, 8)).tiles is None
