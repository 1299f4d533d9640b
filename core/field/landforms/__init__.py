"""The landforms that a user places: one operation each."""
