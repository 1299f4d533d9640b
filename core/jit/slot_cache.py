"""A cache that kernels share between threads. It has slots of one size, and drops the oldest first.

No thread waits for another: a slot that is in use counts as a miss.
"""

import numpy as np

from ..base.arrays import Array
from .annotations import Ints, Longs
from .decorators import inline, routine
from .intrinsics import atomic_add, compare_and_swap
from .memory import address_of, array_at, copy

# A cache is one array of 64-bit words: these, then the key of each slot, then the slots.
_SLOTS, _SLOT_BYTES, _PUTS, _HITS, _KEYS = range(5)
_BUSY, _IN_USE = 1, 2  # a key is never 0, which marks an empty slot, nor _BUSY


def new_cache(slots: int, slot_bytes: int) -> Array:
    """Slots that are never filled take no memory."""
    words = -(-slot_bytes // 8)
    cache = np.empty(_KEYS + slots * (1 + words), np.int64)
    cache[: _KEYS + slots] = 0
    cache[_SLOTS] = slots
    cache[_SLOT_BYTES] = 8 * words
    return cache


def filled_bytes(cache: Array) -> int:
    return int(min(cache[_PUTS], cache[_SLOTS]) * cache[_SLOT_BYTES])


def hits_of(cache: Array) -> int:
    """How many lookups have hit. Only tests read it."""
    return int(cache[_HITS])


@inline
def _word_address(cache: Longs, word: int) -> int:
    return address_of(cache) + 8 * word


@inline
def _slot_address(cache: Longs, slot: int) -> int:
    return _word_address(cache, _KEYS + cache[_SLOTS]) + slot * cache[_SLOT_BYTES]


@routine
def cache_get(cache: Longs, key: int, values: Ints) -> bool:
    """Fill in the values that were put under a hash. False if they are not there."""
    key |= _IN_USE
    slots = cache[_SLOTS]
    slot = cache[_PUTS] % slots if slots else 0
    for _ in range(slots):
        slot = slot - 1 if slot else slots - 1  # the newest are the likeliest
        lock = _word_address(cache, _KEYS + slot)
        if cache[_KEYS + slot] == key and compare_and_swap(lock, key, _BUSY) == key:
            copy(array_at(_slot_address(cache, slot), np.int32, values.shape), values)
            compare_and_swap(lock, _BUSY, key)
            atomic_add(_word_address(cache, _HITS), 1)
            return True
    return False


@routine
def cache_put(cache: Longs, key: int, values: Ints) -> None:
    """Values that do not fit a slot are not kept."""
    if not cache[_SLOTS] or 4 * len(values) > cache[_SLOT_BYTES]:
        return
    slot = atomic_add(_word_address(cache, _PUTS), 1) % cache[_SLOTS]
    lock = _word_address(cache, _KEYS + slot)
    old = cache[_KEYS + slot]
    if old != _BUSY and compare_and_swap(lock, old, _BUSY) == old:
        copy(values, array_at(_slot_address(cache, slot), np.int32, values.shape))
        compare_and_swap(lock, _BUSY, key | _IN_USE)
