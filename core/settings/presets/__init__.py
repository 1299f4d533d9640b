"""The built-in landscapes, with their layers and plants."""
