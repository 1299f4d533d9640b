"""The palette, and the materials made from it."""
