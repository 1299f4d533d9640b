"""Hashes of content, the same on every machine."""

import hashlib
import json
from typing import Any


def hash_of(data: Any) -> int:
    return int.from_bytes(hashlib.sha256(data).digest()[:8], "little", signed=True)


def key_of(*values: Any) -> str:
    """Of values that JSON can hold."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:24]
