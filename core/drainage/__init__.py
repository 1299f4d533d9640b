"""Solving for the ground that rivers would leave, once, into grids that the field reads."""
