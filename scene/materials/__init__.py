"""The palette, the materials made from it, and the sky's world and view transform."""
