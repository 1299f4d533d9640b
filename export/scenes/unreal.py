from typing import Any

from ..jobs import Baked


def file_names(name: str) -> list[str]:
    return []


def scene(manifest: dict[str, Any], token: str) -> Baked:
    return Baked({}, {"file": "", "next_step": ""})
