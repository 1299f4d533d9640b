"""The objects that shapes are made from."""
