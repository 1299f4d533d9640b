"""A bake's folder: what it holds, whose it is, and what may be replaced."""
