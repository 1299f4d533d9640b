"""The fixed-point units of the field. They are part of the saved format."""

ONE = 1 << 24  # 1.0 in noise values, weights and slopes
METRE = 1 << 10  # in positions
HEIGHT_METRE = 1 << 14  # in heights
VOXEL = 1 << 10  # in field values

# What keeps positions inside 32 bits and chunk keys inside 64.
MAX_METRES = 2_000_000
MAX_VOXELS = 16_000_000
MAX_HEIGHT_METRES = 60_000
MAX_HEIGHT_VOXELS = 250_000

PALETTE_SIZE = 32


def fixed(value: float, unit: int = ONE) -> int:
    """`value` in fixed point, saturated to 32 bits."""
    return max(-(2**31) + 1, min(2**31 - 1, round(value * unit)))
