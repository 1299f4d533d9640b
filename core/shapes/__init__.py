"""From meshes and curves to the grids that the field reads. This runs once for each change, so it uses floats."""
