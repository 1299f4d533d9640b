"""Baking terrain to files for other programs."""
