"""Which chunks should exist now, and the threads that build them."""
