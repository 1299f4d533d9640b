"""A world as records, and the .karst file that holds them."""
