"""Terrain without Blender: NumPy and Numba only."""
