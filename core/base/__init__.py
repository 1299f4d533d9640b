"""Errors, argument checks, units, files and memory. Nothing here loads Numba."""
