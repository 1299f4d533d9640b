"""A photo with a colour in each quarter, whose place on the ground is easy to check."""

import numpy as np

from karst.scene.common.change_tracking import quietly
from karst.scene.materials.palette import update_palette
from karst.scene.materials.photo import drape_photo, encoded_photo

BOX = (-20, -12, 44, 36)
MIDDLES = np.array([(-4, 24), (28, 24), (-4, 0), (28, 0)])  # of its quarters: north-west first, south-east last
QUARTERS = np.array([(188, 89, 63, 255), (63, 137, 188, 255), (170, 170, 63, 255), (0, 0, 0, 0)], np.uint8)
LINEAR = np.array([(0.503, 0.1, 0.05), (0.05, 0.25, 0.503), (0.402, 0.402, 0.05)])  # of the three that are not empty


def drape(terrain, name, pixels, box):
    drape_photo(terrain.object, name, encoded_photo(name, pixels, box), box)


def drape_quarters(terrain, name="Quarters"):
    pixels = QUARTERS.reshape(2, 2, 4).repeat(48, axis=0).repeat(64, axis=1)
    drape(terrain, name, pixels, BOX)
    terrain.settings.photo.brightness = 1


def make_plain(terrain):
    """Every layer becomes the same grey."""
    with quietly():
        for layer in terrain.settings.palette.layers:
            layer.source, layer.variation, layer.tint = "images", 0, (0.3, 0.3, 0.3)
    update_palette(terrain.object)
