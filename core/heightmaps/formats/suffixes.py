"""File name endings, for the readers and for Blender's file browser."""

RAW_SUFFIXES = (".raw", ".r8", ".r16", ".r32", ".f32")
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".webp")
IMAGE_SUFFIXES = (*PICTURE_SUFFIXES, ".exr", ".tif", ".tiff", ".jp2")
ARCHIVE_SUFFIXES = (".zip", ".gz")

# The only GDAL drivers that may open a file. Many others follow paths and addresses that the file names.
IMAGE_DRIVERS = ("GTiff", "PNG", "JPEG", "BMP", "WEBP", "JP2OpenJPEG")
GRID_DRIVERS = {
    **dict.fromkeys((".bil", ".bip", ".bsq", ".flt"), ("EHdr", "ENVI")),
    **dict.fromkeys((".dt0", ".dt1", ".dt2"), ("DTED",)),
    ".img": ("HFA", "ENVI"),
    ".bt": ("BT",),
    ".ter": ("Terragen",),
    ".dem": ("USGSDEM", "EHdr"),
    ".hf2": ("HF2",),
    ".grd": ("GS7BG", "GSBG", "GSAG"),
}

RASTER_SUFFIXES = (*IMAGE_SUFFIXES, *RAW_SUFFIXES, ".hgt", ".asc", ".xyz", *GRID_DRIVERS)
HEIGHTMAP_SUFFIXES = (*RASTER_SUFFIXES, *ARCHIVE_SUFFIXES)
