"""The tools, with their keys, icons and headers."""
