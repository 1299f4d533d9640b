"""Laying out a cave network in the ground of a landscape."""
