"""Loading every kernel before it is needed, which on a new machine means compiling it."""
