"""Keys of octree nodes.

A key packs a node's level (4 bits), x and y (22 bits each) and z (15 bits), so a neighbour is an
addition away. Without its z, a key names a column: the nodes of one level over one square.
"""

from typing import Any

from ..jit.decorators import inline

XY_BITS, Z_BITS = 22, 15
_LEVEL_SHIFT = 2 * XY_BITS
_XY_BIAS = 1 << (XY_BITS - 1)
Z_BIAS = 1 << (Z_BITS - 1)


@inline
def column_key(level: Any, x: Any, y: Any) -> Any:
    return (level << _LEVEL_SHIFT) | ((x + _XY_BIAS) << XY_BITS) | (y + _XY_BIAS)


@inline
def column_place(column: Any) -> tuple[Any, Any, Any]:
    mask = 2 * _XY_BIAS - 1
    return column >> _LEVEL_SHIFT, ((column >> XY_BITS) & mask) - _XY_BIAS, (column & mask) - _XY_BIAS


@inline
def node_key(level: Any, x: Any, y: Any, z: Any) -> Any:
    return (column_key(level, x, y) << Z_BITS) | (z + Z_BIAS)


@inline
def node_place(key: Any) -> tuple[Any, Any, Any, Any]:
    level, x, y = column_place(key >> Z_BITS)
    return level, x, y, node_z(key)


@inline
def node_z(key: int) -> int:
    return (key & (2 * Z_BIAS - 1)) - Z_BIAS
