"""Where there is ground, and of what."""
