"""What the import dialog shows."""
