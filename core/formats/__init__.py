"""The world file, and heightmaps."""
