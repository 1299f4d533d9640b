"""The brushes: their settings, their keys, their cursor and the stroke."""
