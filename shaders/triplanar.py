"""Triplanar mapping with whiteout normals."""

from .library import shared_group
from .nodes import Node, attribute, inputs, math, outputs, vector


@shared_group("Karst Coordinates")
def coordinates() -> None:
    """Position, normal and direction to the eye in the terrain's own space, the same in every chunk"""
    geometry = Node("NewGeometry")
    into_object = {"convert_from": "WORLD", "convert_to": "OBJECT"}
    outputs(
        {
            "Position": Node("TexCoord")["Object"] + attribute("location", "OBJECT")["Vector"],
            "Normal": Node("VectorTransform", geometry["Normal"], vector_type="NORMAL", **into_object)[0],
            "View": Node("VectorTransform", geometry["Incoming"], vector_type="VECTOR", **into_object)[0].unit(),
        }
    )


@shared_group("Karst Triplanar")
def triplanar() -> None:
    """Coordinates for a texture seen along each axis, and the share of each"""
    position, normal, sharpness = inputs({"Position": (0, 0, 0), "Normal": (0, 0, 1), "Sharpness": 6.0})
    x, y, z = position
    weights = abs(normal) ** sharpness
    weights /= weights.dot((1, 1, 1))
    # A plane seen edge-on is the dearest to filter and adds nothing, so it is pinned to one texel.
    seen_x, seen_y, seen_z = (weight > 0.001 for weight in weights)
    uvs = {"UV X": vector(y, z) * seen_x, "UV Y": vector(x, z) * seen_y, "UV Z": vector(x, y) * seen_z}
    outputs({**uvs, "Weights": weights})


@shared_group("Karst Whiteout")
def whiteout() -> None:
    """Bends a normal by three normal maps. U and V hold their red and green, from -1 to 1, for each axis"""
    normal, weights, u, v = inputs({"Normal": (0, 0, 1), "Weights": (0, 0, 1), "U": (0, 0, 0), "V": (0, 0, 0)})
    upright = math("MAXIMUM", 1 - u * u - v * v, 0.04) ** 0.5
    (u_x, u_y, u_z), (v_x, v_y, v_z) = u * weights, v * weights
    sideways = vector(u_y + u_z, u_x + v_z, v_x + v_y)
    outputs({"Normal": normal.scaled(1 - weights * (1 - upright), sideways).unit()})
