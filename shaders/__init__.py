"""Node groups and textures. Nothing here knows about terrains or scenes."""
