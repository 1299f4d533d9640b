"""Hashes of content, the same on every machine."""

import hashlib
from typing import Any


def hash_of(data: Any) -> int:
    return int.from_bytes(hashlib.sha256(data).digest()[:8], "little", signed=True)
