"""Sparse grids of immutable blocks, and finding them from kernels."""
