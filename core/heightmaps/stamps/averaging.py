"""Making a grid smaller."""

from ...base.arrays import Array


def in_blocks(values: Array, down: int, across: int) -> Array:
    """[row, down, column, across], for a sum or a mean over axes 1 and 3. What is left over is dropped."""
    rows, columns = values.shape[0] // down, values.shape[1] // across
    return values[: rows * down, : columns * across].reshape(rows, down, columns, across)
