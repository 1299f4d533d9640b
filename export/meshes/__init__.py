"""Baking a tile's ground."""
