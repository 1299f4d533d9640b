"""The usual numbers of the built-in layers, by which the presets' rules name them."""

GRASS, ROCK, SAND, SNOW, DIRT, COBBLES, GRAVEL = range(7)
DRY_GRASS, FOREST_FLOOR, MOSS, SCREE, MUD = range(9, 14)
HARDPAN, RED_SAND = 19, 21
