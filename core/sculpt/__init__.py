"""Brushes: the only code that writes edits."""
