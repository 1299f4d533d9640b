"""What brushes and shapes have done to the ground."""
