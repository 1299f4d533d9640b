"""Every group of settings, and the presets. Only `heightmap_import` loads Numba, so panels can use the rest."""
