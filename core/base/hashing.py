"""Hashes of content, the same on every machine."""

import hashlib
import json
from typing import Any

_MASK = (1 << 64) - 1


def hash_of(data: Any) -> int:
    return int.from_bytes(hashlib.sha256(data).digest()[:8], "little", signed=True)


def key_of(*values: Any) -> str:
    """A cache key: the hex digest of values that JSON can hold."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:24]


def mix_seed(*parts: int) -> int:
    """31 well-mixed bits from any integers."""
    state = 0
    for part in parts:
        state = (state + part + 0x9E3779B97F4A7C15) & _MASK
        state = ((state ^ (state >> 30)) * 0xBF58476D1CE4E5B9) & _MASK
        state = ((state ^ (state >> 27)) * 0x94D049BB133111EB) & _MASK
        state ^= state >> 31
    return state >> 33
