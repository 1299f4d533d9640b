"""Triplanar mapping with whiteout normals."""

from typing import Any

from .graph.library import shared_group
from .graph.nodes import Node, attribute, inputs, math, outputs, vector

# Stored on the mesh rather than worked out from the object's matrix: it then survives joining converted
# meshes, and software renderers get its derivatives right along the edges of triangles.
POSITION = "karst_position"


@shared_group("Karst Coordinates")
def coordinates() -> None:
    """Position, normal and direction to the eye in the terrain's own space, the same in every chunk"""
    geometry = Node("NewGeometry")
    into_object: dict[str, Any] = {"convert_from": "WORLD", "convert_to": "OBJECT"}
    outputs(
        {
            "Position": attribute(POSITION)["Vector"],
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
    outputs(
        {"UV X": vector(y, z), "UV Y": vector(x, z), "UV Z": vector(x, y), "Weights": weights / weights.dot((1, 1, 1))}
    )


@shared_group("Karst Whiteout")
def whiteout() -> None:
    """Bends a normal by three normal maps. U and V hold their red and green, from -1 to 1, for each axis"""
    normal, weights, u, v = inputs({"Normal": (0, 0, 1), "Weights": (0, 0, 1), "U": (0, 0, 0), "V": (0, 0, 0)})
    upright = math("MAXIMUM", 1 - u * u - v * v, 0.04) ** 0.5
    (u_x, u_y, u_z), (v_x, v_y, v_z) = u * weights, v * weights
    sideways = vector(u_y + u_z, u_x + v_z, v_x + v_y)
    outputs({"Normal": normal.scaled(1 - weights * (1 - upright), sideways).unit()})
