"""Helpers for Blender's views, threads and datablocks."""
