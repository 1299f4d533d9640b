"""Finding rivers and lakes on the ground, and the surfaces that show them."""
