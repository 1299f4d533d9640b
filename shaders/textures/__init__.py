"""The maps of the built-in layers and plants, drawn with NumPy."""
