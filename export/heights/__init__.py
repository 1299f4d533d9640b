"""Baking heightmaps, and the maps beside them."""
