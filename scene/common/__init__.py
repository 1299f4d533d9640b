"""Helpers that know nothing of terrains."""
