"""The words that vendors and engines use for maps, and what an image of each name holds."""

import itertools
from typing import NamedTuple


class Content(NamedTuple):
    """One map in an image. Where several images hold a map, the lowest rank is taken."""

    map: str
    rank: int = 0
    channel: str = "R"
    invert: bool = False


_PACKED = 5
_ALBEDO = "albedo", "alb", "basecolor", "basecolour", "color", "colour", "col"
_DIFFUSE = "diffuse", "diff", "dif", "diffusecolor", "albedotransparency", "basemap", "maintex"
_NORMAL = "normal", "normals", "norm", "nor", "nrm", "nml"
_ROUGHNESS = "roughness", "rough", "rgh"
_GLOSS = "glossiness", "gloss", "smoothness"
_OCCLUSION = "ambientocclusion", "occlusion", "occ", "ao"
_HEIGHT = "displacement", "displace", "disp", "height"
_METAL = "metallic", "metalness", "metal"
_SPECULAR = "specular", "spec"
_UNUSED = (
    *(*_METAL, *_SPECULAR, "specularlevel", "reflection", "refl", "opacity", "alpha", "mask", "emissive", "emission"),
    *("cavity", "curvature", "translucency", "transmission", "thickness", "fuzz", "sss", "roughao", "m", "s", "e"),
)
# A detail normal or an emissive colour is not the surface's own.
_SECONDARY = "detail", "bent", "worldspace", "objectspace", "coat", "sheen", "emissive", "subsurface", "scattering"
# Each letter stands for a channel, from red to alpha.
_INITIALS = "orm", "arm", "rma", "rmo", "mra", "mro", "ord", "ard", "orh", "arh", "rha", "ormh", "armh", "orme", "arme"
_OTHER_INITIALS = {"ordp": "ord", "dpr": "dr", "aorm": "orm", "rmao": "rmo", "mrao": "mro"}
_MAP_OF_INITIAL = {"o": "occlusion", "a": "occlusion", "r": "roughness", "d": "height", "h": "height"}


def _joined(*choices: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map("".join, itertools.product(*choices)))


def _packed(initials: str) -> tuple[Content, ...]:
    channels = zip(initials, "RGBA", strict=False)
    return tuple(Content(_MAP_OF_INITIAL[each], _PACKED, at) for each, at in channels if each in _MAP_OF_INITIAL)


def _vocabulary() -> dict[str, tuple[Content, ...]]:
    smoothness = Content("roughness", _PACKED, "A", invert=True)
    meanings: dict[tuple[str, ...], tuple[Content, ...]] = {
        _UNUSED: (),
        _joined(_SECONDARY + _SPECULAR, _ALBEDO + _NORMAL + _ROUGHNESS): (),
        (*_ALBEDO, "bc"): (Content("albedo"),),
        _DIFFUSE: (Content("albedo", 1),),
        ("d",): (Content("albedo", 2),),
        ("b",): (Content("albedo", 3),),  # beside a D, it is a bump map
        ("a", "c"): (Content("albedo", 4),),  # beside another albedo, they are alpha and curvature
        (*_NORMAL, "n"): (Content("normal"),),
        (*_ROUGHNESS, "specularroughness", "r"): (Content("roughness"),),
        _GLOSS: (Content("roughness", 1, invert=True),),
        (*_OCCLUSION, "mixedao", "o"): (Content("occlusion"),),
        (*_HEIGHT, "dp", "h"): (Content("height"),),
        ("bump",): (Content("height", _PACKED + 1),),
        # Unity
        ("maskmap",): (Content("occlusion", _PACKED, "G"), smoothness),
        _joined(_METAL + _SPECULAR, _GLOSS): (smoothness,),
        # glTF, whose red channel need not be occlusion. Poliigon's ROUGHNESS_2K_METALNESS is not packed.
        (*_joined(_METAL, _ROUGHNESS), "roughnessmetallic"): (Content("roughness", _PACKED, "G"),),
        # Terrain3D for Godot
        _joined(_ALBEDO, ("height", "ht")): (Content("albedo", _PACKED), Content("height", _PACKED, "A")),
        _joined(_NORMAL, _ROUGHNESS): (Content("normal", _PACKED), Content("roughness", _PACKED, "A")),
    }
    meanings |= {(initials,): _packed(initials) for initials in _INITIALS}
    meanings |= {(word,): _packed(initials) for word, initials in _OTHER_INITIALS.items()}
    spelled = {"o": _OCCLUSION, "r": _ROUGHNESS, "m": _METAL, "h": _HEIGHT}
    for order in itertools.permutations(spelled, 3):
        meanings[_joined(*(spelled[initial] for initial in order))] = _packed("".join(order))
    words = {word: contents for group, contents in meanings.items() for word in group}
    return {f"{word}map": contents for word, contents in words.items() if len(word) > 1} | words


# In lower case and without separators. A map that a layer has no use for holds nothing.
CONTENTS = _vocabulary()
