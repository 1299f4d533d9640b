"""Terrains as Blender data: settings, chunk objects, the timer, saving, undo and rendering."""
