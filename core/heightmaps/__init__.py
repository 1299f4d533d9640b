"""Elevation files, read into arrays."""
