"""What goes out beside the ground: plants, water, lines, the sun and the look of the palette."""
