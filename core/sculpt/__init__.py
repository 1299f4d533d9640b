"""Making edits: brushes, erosion, image masks and applied shapes."""
