"""The world, as the .blend stores it."""
