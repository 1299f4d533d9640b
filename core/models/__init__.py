"""The built-in plants and rocks, as triangles."""
