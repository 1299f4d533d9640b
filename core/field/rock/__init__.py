"""The beds and joints of the rock, and the cliffs that they make."""
