"""Rivers and lakes as a world stores them, and what they do to the ground."""
