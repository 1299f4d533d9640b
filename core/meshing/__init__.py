"""Samples to triangles, by Eric Lengyel's Transvoxel algorithm."""
