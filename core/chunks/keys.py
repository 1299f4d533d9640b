"""Keys of octree nodes.

A key packs a node's level (4 bits), x and y (22 bits each) and z (15 bits), so a neighbour is an
addition away. Without its z, a key names a column: the nodes of one level over one square.
"""

from typing import Any

from ..jit.decorators import inline

Z_BITS = 15
_XY_BIAS = 1 << 21
Z_BIAS = 1 << (Z_BITS - 1)


@inline
def column_key(level: Any, x: Any, y: Any) -> Any:
    return (level << 44) | ((x + _XY_BIAS) << 22) | (y + _XY_BIAS)


@inline
def column_place(column: Any) -> tuple[Any, Any, Any]:
    return column >> 44, ((column >> 22) & (2 * _XY_BIAS - 1)) - _XY_BIAS, (column & (2 * _XY_BIAS - 1)) - _XY_BIAS


@inline
def node_key(level: Any, x: Any, y: Any, z: Any) -> Any:
    return (column_key(level, x, y) << Z_BITS) | (z + Z_BIAS)


@inline
def node_place(key: Any) -> tuple[Any, Any, Any, Any]:
    level, x, y = column_place(key >> Z_BITS)
    return level, x, y, (key & (2 * Z_BIAS - 1)) - Z_BIAS
