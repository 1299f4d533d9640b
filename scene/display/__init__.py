"""The objects that show a terrain."""
