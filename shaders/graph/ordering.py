"""Making Cycles finish one part of a shader before it starts the next.

Before 5.2, it works on all the parts side by side. It then runs out of stack, and renders the material black.
"""

import bpy

from .nodes import Socket

IS_NEEDED = bpy.app.version < (5, 2)
_NEGLIGIBLE = 1e-30  # a product with 0 would be folded away


def after(earlier: Socket, value: Socket) -> Socket:
    """The same value, which cannot be worked out until an earlier one has been."""
    return earlier.scaled(_NEGLIGIBLE, value) if IS_NEEDED else value
