"""Writing node trees as expressions."""
