"""Running terrains: the timer, the handlers and renders."""
