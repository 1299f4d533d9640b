"""Which layers the ground is made of."""
