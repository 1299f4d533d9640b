"""The 2-D stage of the field: the height of the ground."""
