"""File name endings, for the readers and for Blender's file browser."""

RAW_SUFFIXES = (".raw", ".r16", ".r32")
HEIGHTMAP_SUFFIXES = (".png", ".exr", ".tif", ".tiff", *RAW_SUFFIXES, ".hgt", ".asc")
