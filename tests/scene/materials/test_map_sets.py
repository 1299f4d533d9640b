from pathlib import PurePosixPath

import pytest

from karst.scene.materials.map_sets import chosen_maps, set_of, texture_sets

MAPS = "albedo", "normal", "roughness", "occlusion", "height"


def sets_in(pattern, words):
    return texture_sets(PurePosixPath(pattern.format(word)) for word in words.split())


def taken(texture_set, picked=None):
    """Each map as its file, then any channel but red, and `!` if it is inverted."""
    maps = chosen_maps(texture_set, 4096, picked)
    return [
        (str(each.file), each.channel.replace("R", "") + "!" * each.invert) if (each := maps.get(name)) else None
        for name in MAPS
    ]


def wanted(pattern, words):
    parts = [word.partition(":") for word in words.split()]
    return [None if word == "-" else (pattern.format(word), how.upper()) for word, _, how in parts]


VENDORS = {
    "ambientCG": (
        "Rock058_1K-JPG_{}.jpg",
        "Color NormalDX NormalGL Roughness AmbientOcclusion Displacement Metalness Opacity",
        "Color NormalGL Roughness AmbientOcclusion Displacement",
    ),
    "Poly Haven": (
        "textures/rough_wood_{}_1k.png",
        "diff nor_dx nor_gl rough rough_ao ao arm bump disp spec",
        "diff nor_gl rough ao disp",
    ),
    "Poly Haven's ARM": ("rock_rough_{}_1k.png", "diff nor_dx arm", "diff nor_dx:! arm:G arm -"),
    "Poliigon": (
        "REGULAR/3K/GroundForest003_{}_3K.jpg",
        "COL_VAR2 COL_VAR1 NRM GLOSS REFL AO BUMP BUMP16 DISP16",
        "COL_VAR1 NRM GLOSS:! AO DISP16",
    ),
    "Poliigon's metalness": (
        "MetalSpotty001_{}_2K_METALNESS.png",
        "COL NRM16 METALNESS ROUGHNESS MASK BUMP",
        "COL NRM16 ROUGHNESS - BUMP",
    ),
    "Substance": (
        "Rusty_Metal_{}.png",
        "Base_Color Normal_DirectX Roughness Metallic Mixed_AO Height Emissive_Color",
        "Base_Color Normal_DirectX:! Roughness Mixed_AO Height",
    ),
    "Substance, packed": (
        "Hill_{}.png",
        "BaseColor Normal_OpenGL OcclusionRoughnessMetallic",
        "BaseColor Normal_OpenGL OcclusionRoughnessMetallic:G OcclusionRoughnessMetallic -",
    ),
    "Megascans": (
        "Aset_wood_root_M_rkswd_2K_{}.jpg",
        "Albedo Normal_LOD0 Normal_LOD1 Gloss Roughness AO Cavity Bump Displacement Specular",
        "Albedo Normal_LOD0 Roughness AO Displacement",
    ),
    "Megascans for Unreal": ("T_Rock_shopk_2K_{}.png", "D N ORDp", "D N:! ORDp:G ORDp ORDp:B"),
    "Fab": ("T_vieldbo_4K_{}.png", "B N ORM H", "B N:! ORM:G ORM H"),
    "Textures.com": (
        "TexturesCom_Metal_Brushed2_3.2x3.2_1K_{}.tif",
        "albedo normal roughness metallic ao height",
        "albedo normal roughness ao height",
    ),
    "ShareTextures": (
        "stonewall_29-1K/stonewall_29_{}-1K.png",
        "basecolor normal roughness ambientocclusion height",
        "basecolor normal roughness ambientocclusion height",
    ),
    "FreePBR": ("bark1-{}.png", "albedo2 Normal-ogl rough ao height3 preview", "albedo2 Normal-ogl rough ao height3"),
    "Unreal": ("T_D_Rock_{}.tga", "BC N RMA M", "BC N:! RMA RMA:B -"),
    "Unreal, unpacked": ("T_Rock_{}_01.tga", "D B A N R O", "D N:! R O -"),
    "HDRP": ("Hill_{}.png", "BaseMap Normal MaskMap", "BaseMap Normal MaskMap:A! MaskMap:G -"),
    "URP": (
        "Hill_{}.png",
        "AlbedoTransparency NormalMap MetallicSmoothness Occlusion",
        "AlbedoTransparency NormalMap MetallicSmoothness:A! Occlusion -",
    ),
    "glTF": ("Hill_{}.png", "baseColor normal metallicRoughness", "baseColor normal metallicRoughness:G - -"),
    "Terrain3D": ("ground037_{}.png", "alb_ht nrm_rgh", "alb_ht nrm_rgh nrm_rgh:A - alb_ht:A"),
    "Karst": ("Terrain_layer3_Rough_{}.png", "albedo normal orm height", "albedo normal orm:G orm height"),
    "dedicated before packed": ("Hill_{}.png", "ORD Gloss AO Bump", "- - Gloss:! AO ORD:B"),
    "no set name": ("{}.png", "albedo normal_final roughness", "albedo normal_final roughness - -"),
    "map first": ("{}_flat_rough_metal.png", "albedo normal ao", "albedo normal - ao -"),
    "added words": ("Rock_{}.png", "Color Height Wet_Color Baked_AO Detail_Normal", "Color - - Baked_AO Height"),
    "UDIM": ("Hill_{}.png", "Color.1002 Color.1001 Normal.1001 Height.1002", "Color.1001 Normal.1001 - - -"),
    "resolutions": (
        "Hill_{}",
        "Color_1K.png Color_4K.jpg Color_4K.png Color_8K.png AO_16K.png AO_8K.png Height_512.png Height_2048.png",
        "Color_4K.png - - AO_8K.png Height_2048.png",
    ),
    "folders": ("{}.png", "1K/Hill_col 2K/Hill_col 1K/Hill_nrm old/Sand_ao", "2K/Hill_col 1K/Hill_nrm - - -"),
}


@pytest.mark.parametrize(("pattern", "files", "maps"), VENDORS.values(), ids=VENDORS)
@pytest.mark.parametrize("case", [str, str.lower, str.upper])
def test_usual_names_become_the_right_maps_in_any_case(pattern, files, maps, case):
    (found,) = sets_in(case(pattern), case(files))
    assert taken(found) == wanted(case(pattern), case(maps))


@pytest.mark.parametrize(
    "name", ["Rocky Hill", "Rough Wood", "Metal Plate", "Normal Rock", "Flat Color", "Thumb Rock", "Old Metal", "Скала"]
)
def test_neither_separators_nor_the_words_of_a_sets_name_decide(name):
    for separator in "_", "-", " ", ".", "":
        for case in str, str.lower, str.upper:
            words = "Base Color", "Normal DX", "Roughness", "AO", "Height"
            files = [case(f"{name} {word}").replace(" ", separator) + ".png" for word in words]
            (found,) = texture_sets(map(PurePosixPath, files))
            assert taken(found) == list(zip(files, ["", "!", "", "", ""], strict=True))


@pytest.mark.parametrize(
    "stray",
    [
        *("Wood_Rough", "Wood_Rough_Sphere", "Wood_Rough_Color_thumb", "Preview_Wood_Rough_Color", "Wood_Rough_Storm"),
        *("Wood_Rough_Color_Flat", "Previews/Wood_Rough_Color", "Thumbs/1k/Wood_Rough_Color", "photo_b"),
        *("._Wood_Rough_Color", "__MACOSX/Wood_Rough_Color", "Wood_Rough_Specular", "Wood_Rough_Cavity"),
    ],
)
def test_a_preview_or_a_stray_is_never_a_map(stray):
    (found,) = sets_in("{}.png", f"Wood_Rough_Normal Wood_Rough_Height {stray}")
    assert taken(found) == wanted("Wood_Rough_{}.png", "- Normal - - Height")


def test_previews_alone_are_no_set():
    assert sets_in("{}.png", "Preview_hill-color hill-albedo-thumb rough_wood") == []


@pytest.mark.parametrize(
    "files",
    [
        "rock_col rock_nrm sand_col sand_ao",
        "rock_col sand_nrm",
        "rock_col rock_nrm rock2_ao",
        "rock_01_col rock_02_nrm",
        "rock_col rock_nrm rock_mossy_col rock_mossy_ao",
        "rock/albedo rock/normal sand/albedo sand/ao",
        "a/Material_col b/Material_nrm",
        "albedo_rock normal_rock albedo_sand normal_sand",
    ],
)
def test_two_sets_stay_apart(files):
    assert len(sets_in("{}.png", files)) == 2


@pytest.mark.parametrize(
    ("picked", "maps"),
    [
        ("rock_nrm_1k", "rock_col_var1_1k rock_nrm_1k - - -"),
        ("rock_col_var2_2k", "rock_col_var2_2k rock_nrm_2k - - -"),
        ("sand_preview", "sand_col - - sand_ao -"),
    ],
)
def test_a_picked_image_chooses_the_set_the_resolution_and_the_variant(picked, maps):
    files = "rock_col_var1_1k rock_col_var1_2k rock_col_var2_2k rock_nrm_1k rock_nrm_2k sand_col sand_ao sand_preview"
    file = PurePosixPath(f"{picked}.png")
    assert taken(set_of(file, sets_in("{}.png", files)), file) == wanted("{}.png", maps)
