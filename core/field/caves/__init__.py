"""A cave network as a world stores it, and what it does to the ground."""
