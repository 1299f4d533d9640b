"""Baking in other processes."""
