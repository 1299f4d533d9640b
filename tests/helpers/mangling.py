"""Damage to a world's records that their checksums would not show."""

import re
import struct

import numpy as np
import zstandard

from karst.core.worldfile.records import encode_record

_TOKENS = b'-1 0 1 99999999999999999999 1e999 0.5 NaN null [] {} "x" true'.split()
_JSON_VALUE = re.compile(rb'-?\d[\d.]*|\[[^][]*\]|"\w*"(?!:)|true|false')
_FRAME = b"\x28\xb5\x2f\xfd"
_BLOCK = struct.Struct("<HI")


def kind_of(name):
    """`shape/0/rivers` and `shape/1/rivers` are both `shape/N/rivers`."""
    return re.sub(r"/[0-9a-f]+(?=/|$)", "/N", name)


def _with_a_wrong_value(payload, rng):
    values = list(_JSON_VALUE.finditer(payload))
    start, end = values[rng.integers(len(values))].span()
    return payload[:start] + _TOKENS[rng.integers(len(_TOKENS))] + payload[end:]


def _with_wrong_numbers(packed, rng):
    """It still unpacks to its size. A changed difference moves all the numbers after it."""
    planes = np.frombuffer(zstandard.decompress(packed), np.uint8).copy()
    places = rng.integers(len(planes), size=rng.choice([1, 1, 4, 200]))
    planes[places] = rng.integers(256, size=len(places))
    return zstandard.compress(planes.tobytes())


def _with_wrong_content(payload, rng):
    if payload.startswith(b"{"):
        return _with_a_wrong_value(payload, rng)
    if payload.startswith(_FRAME):
        return _with_wrong_numbers(payload, rng)
    slot, size = _BLOCK.unpack_from(payload)
    first = _with_wrong_numbers(payload[_BLOCK.size :][:size], rng)
    return _BLOCK.pack(slot, len(first)) + first + payload[_BLOCK.size + size :]


def mangled(records, name, rng):
    """The records with one of them changed, renamed or left out, and sealed again."""
    others = {key: bytes(record) for key, record in records.items()}
    payload = others.pop(name)[8:]
    way = rng.choice(["content", "byte", "name", "absence"], p=[0.7, 0.15, 0.1, 0.05])
    if way == "content":
        payload = _with_wrong_content(payload, rng)
    elif way == "byte":
        at = rng.integers(len(payload))
        payload = payload[:at] + rng.bytes(rng.integers(3)) + payload[at + 1 :]
    elif way == "name":
        name = f"{name.partition('/')[0]}/{rng.integers(2**63) >> rng.integers(63):x}"
    return others if way == "absence" else others | {name: encode_record(name, payload)}


def places_of_interest(world):
    """The origin, where the pinned worlds have their edits, and a point of a cave and of a river."""
    return [np.zeros(3), *(each.points[len(each.points) // 2] for each in (*world.caves()[:1], *world.rivers()[:1]))]


def use(world, places):
    """Ask for all that its records give."""
    world.lakes(), world.rivers(), world.caves()
    for place in places:
        world.mesh_region(place + 1, place + 2, threads=1)
        world.water_level([place[:2], (90, 60)])
        world.scatter(place - 8, place + 8)
