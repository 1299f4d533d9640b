"""Every group of settings, and the presets. Nothing here loads Numba, so panels can be drawn from it."""
