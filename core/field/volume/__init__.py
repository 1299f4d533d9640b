"""The 3-D stage of the field: the distance to the surface."""
