"""Sculpting, paint and painted density as records."""

import struct
from collections.abc import Mapping
from typing import Any

from ..base.errors import KarstError
from ..base.memory import require_memory
from ..base.progress import counted
from ..field.edits.densities import DENSITY_SHEETS
from ..field.edits.edits import MAX_BRICK_SHEETS, Edits
from ..field.edits.surface_tiles import NO_TILES, SHEETS
from ..field.edits.voxel_bricks import NO_BRICKS
from ..settings.resolution import Resolution
from ..sparse.block_index import SLOTS
from ..sparse.block_map import KINDS_PER_SHEET, Block, BlockMap, Page
from .records import DamagedError, decode_record, encode_record, pack_array, pack_json, unpack_array, unpack_json

SHEETS_RECORD = "sheets"
_BLOCK_HEADER = struct.Struct("<HI")  # slot and size
_BLOCK_BYTES = 8192  # of a brick: 16³ samples of 16 bits
_MAPS = {"bricks": NO_BRICKS, "tiles": NO_TILES, "densities": NO_TILES}
_SPLIT = 0.1  # of the time of reading edits, when their records have been split into blocks


def _pack_page(name: str, page: Page) -> bytes:
    parts: list[bytes] = []
    for slot, block in sorted(page.blocks.items()):
        block.packed = block.packed or pack_array(block.data)
        parts += _BLOCK_HEADER.pack(slot, len(block.packed)), block.packed
    return encode_record(name, b"".join(parts))


def _packed_blocks(name: str, record: object) -> dict[int, memoryview]:
    payload = decode_record(name, record)
    at = 0
    blocks = {}
    while at < len(payload):
        slot, size = _BLOCK_HEADER.unpack_from(payload, at) if at + _BLOCK_HEADER.size <= len(payload) else (SLOTS, 0)
        at += _BLOCK_HEADER.size + size
        if slot >= SLOTS or slot in blocks or at > len(payload):
            raise DamagedError(f"is damaged: its record {name!r} has a block that does not fit")
        blocks[slot] = payload[at - size : at]
    return blocks


def edit_records(edits: Edits, since: Edits | None = None) -> dict[str, bytes | None]:
    """The records that differ from those of `since`, with None for one that is gone."""
    since = since or Edits()
    records = dict[str, bytes | None]()
    changed = [(kind, key) for kind in _MAPS for key in getattr(edits, kind).changed_pages(getattr(since, kind))]
    for kind, key in counted(changed):
        name = f"{kind}/{key:x}"
        page = getattr(edits, kind).pages.get(key)
        records[name] = _pack_page(name, page) if page else None
    if edits.brick_sizes != since.brick_sizes:
        records[SHEETS_RECORD] = pack_json(SHEETS_RECORD, {"voxel_sizes": edits.brick_sizes})
    return records


def is_edit_record(name: str) -> bool:
    return name == SHEETS_RECORD or name.partition("/")[0] in _MAPS


def _brick_sizes(records: Mapping[str, Any]) -> tuple[float, ...]:
    try:
        sizes = unpack_json(SHEETS_RECORD, records)["voxel_sizes"] if records[SHEETS_RECORD] else ()
        if len(sizes) <= MAX_BRICK_SHEETS:
            return tuple(Resolution(size).voxel_size for size in sizes)
    except DamagedError:
        raise
    except (KeyError, TypeError, KarstError):
        pass
    raise DamagedError("is damaged: its list of voxel sizes is not valid")


def edits_after(edits: Edits, records: Mapping[str, Any]) -> Edits:
    """`edits` with these records in place of its own. Blocks that are the same are not unpacked again."""
    sizes = _brick_sizes(records) if SHEETS_RECORD in records else edits.brick_sizes
    pages = {
        name: {} if record is None else _packed_blocks(name, record)
        for name, record in counted(records.items(), 0, _SPLIT)
        if name != SHEETS_RECORD
    }
    require_memory("The world", sum(map(len, pages.values())) * _BLOCK_BYTES, "open it on a larger machine")
    changes: dict[str, dict[int, Page | None]] = {kind: {} for kind in _MAPS}
    for name, packed_blocks in counted(pages.items(), _SPLIT):
        kind, _, digits = name.partition("/")
        blocks: BlockMap = getattr(edits, kind)
        try:
            key = int(digits, 16)
        except ValueError:
            key = -1
        if not 0 <= key < 2**63:
            raise DamagedError(f"is damaged: {name!r} names no page of blocks")
        known = blocks.pages[key].blocks if key in blocks.pages else {}
        changes[kind][key] = Page(
            {
                slot: known[slot]
                if slot in known and known[slot].packed == bytes(packed)
                else Block(unpack_array(name, packed, blocks.shape, blocks.dtype), bytes(packed))
                for slot, packed in packed_blocks.items()
            }
        )
    result = Edits(brick_sizes=sizes, **{kind: getattr(edits, kind).with_pages(changes[kind]) for kind in _MAPS})
    for blocks, sheets in (result.tiles, SHEETS), (result.bricks, len(sizes)), (result.densities, DENSITY_SHEETS):
        if blocks and blocks.channels[-1] // KINDS_PER_SHEET >= sheets:
            raise DamagedError("is damaged: it has edits on a sheet that it does not list")
    return result
