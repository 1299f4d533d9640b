"""Elevation files, masks and photos read into arrays, and the generated stamps."""
