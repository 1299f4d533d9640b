"""Opening each kind of elevation file."""
