"""Coordinate systems, and joining tiles by their places."""
