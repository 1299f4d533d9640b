"""Heightmaps, masks and photos, and their dialogs."""
