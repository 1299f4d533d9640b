"""Planning and building chunks on the CPU, and joining them for Blender."""
