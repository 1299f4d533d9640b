"""Sorting images into texture sets by their names, and choosing a set's file for each map."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from . import map_names
from .map_names import Reading, Words
from .map_words import Content


class MapSource(NamedTuple):
    file: PurePosixPath
    channel: str
    invert: bool  # of a normal map: its green points down


@dataclass
class TextureSet:
    folders: Words
    name: Words
    images: list[Reading] = field(default_factory=list)
    extras: list[Reading] = field(default_factory=list)  # named a little otherwise, so they only fill gaps

    @property
    def key(self) -> str:
        return "".join(self.name)

    @property
    def maps(self) -> set[str]:
        return {content.map for image in self.images for content in image.contents}


def _kinds(readings: Iterable[Reading]) -> int:
    """How many different maps they are. All packed images count as one."""
    return len({each.contents[0].map if len(each.contents) == 1 else "packed" for each in readings if each.contents})


def _likeliest_readings(files: Sequence[PurePosixPath]) -> list[Reading]:
    """For each image, the reading whose set has the most maps, and then the one with the last and longest word."""
    options = [list(map_names.readings_of(file)) for file in files]
    by_set = defaultdict(list)
    for readings in options:
        for reading in readings:
            by_set[reading.key].append(reading)
    votes = {key: _kinds(readings) for key, readings in by_set.items()}
    chosen = []
    for readings in options:
        # Alone, `storm` is no ORM map.
        if credible := [each for each in readings if not each.is_run_on or votes[each.key] > 1]:
            chosen.append(max(credible, key=lambda each: (votes[each.key], -each.words_after, len(each.word))))
    return [reading for reading in chosen if reading.contents and not map_names.is_preview(reading)]


def _grouped(readings: Sequence[Reading]) -> list[TextureSet]:
    keys = {reading.key for reading in readings}
    sets: dict[tuple[Words, str], TextureSet] = {}
    for reading in readings:
        # An image that has only the name of a set is its preview.
        if "".join(map_names.words_of(reading.file.stem)) not in keys:
            folders = map_names.folders_of(reading.file)
            sets.setdefault((folders, reading.key), TextureSet(folders, reading.name)).images.append(reading)
    return list(sets.values())


def _without_previews(sets: list[TextureSet]) -> list[TextureSet]:
    """Several maps with nothing else beside them are a set, even if it is called Thumb Rock."""
    plain = [each for each in sets if map_names.PREVIEW_WORDS.isdisjoint(each.name)]
    return plain or [each for each in sets if _kinds(each.images) > 1]


def _extends(longer: TextureSet, shorter: TextureSet) -> bool:
    """Rock Baked extends Rock, but Rock 2 is another rock."""
    count = len(shorter.name)
    return len(longer.name) > count and longer.name[:count] == shorter.name and not longer.name[count].isdecimal()


def _host(lone: TextureSet, neighbours: Sequence[TextureSet]) -> TextureSet | None:
    """The set that a lone map belongs to, if their names only differ by added words."""
    if shorter := [each for each in neighbours if _extends(lone, each) and each.maps != lone.maps]:
        return max(shorter, key=lambda each: len(each.name))
    longer = [each for each in neighbours if _extends(each, lone) and _kinds(each.images) > 1]
    return longer[0] if len(longer) == 1 and longer[0].maps.isdisjoint(lone.maps) else None


def _with_lone_maps_joined(sets: list[TextureSet]) -> list[TextureSet]:
    by_folder = defaultdict(list)
    for each in sets:
        by_folder[each.folders].append(each)
    for lone in sorted(sets, key=lambda each: -len(each.name)):
        neighbours = by_folder[lone.folders]
        if _kinds(lone.images) == 1 and (host := _host(lone, neighbours)):
            host.extras += lone.images + lone.extras
            neighbours.remove(lone)
    return [each for neighbours in by_folder.values() for each in neighbours]


def _without_strays(sets: list[TextureSet]) -> list[TextureSet]:
    """Names such as `photo_b` and `rough_wood` are maps only by chance, unless others bear them out."""

    def is_sure(each: TextureSet) -> bool:
        has_plain_word = any(image.is_last and len(image.word) > 1 for image in each.images)
        return has_plain_word or _kinds(each.images + each.extras) > 1

    def is_possible(each: TextureSet) -> bool:
        return each.maps != {"roughness"} or any(image.is_last for image in each.images)

    return list(filter(is_sure, sets)) or list(filter(is_possible, sets))


def texture_sets(files: Iterable[PurePosixPath]) -> list[TextureSet]:
    """The sets among some relative paths. Those in folders below another set are left out."""
    sets = _grouped(_likeliest_readings(sorted(filter(map_names.is_image, files))))
    sets = _without_strays(_with_lone_maps_joined(_without_previews(sets)))
    taken = {each.folders for each in sets}
    return [each for each in sets if not any(each.folders[:depth] in taken for depth in range(len(each.folders)))]


def set_of(picked: PurePosixPath, sets: Sequence[TextureSet]) -> TextureSet | None:
    """The set that has this image, or whose name it bears, as a preview or a metalness map does."""
    for each in sets:
        if any(image.file == picked for image in each.images + each.extras):
            return each
    runs = {"", *(letters for _, _, letters in map_names.runs_of(map_names.words_of(picked.stem)))}
    return max((each for each in sets if each.key in runs), key=lambda each: len(each.key), default=None)


def _is_directx(image: Reading, normal_format: str | None) -> bool:
    stated = map_names.named_normal_format(image.file) or normal_format
    return stated == "directx" if stated else map_names.is_named_for_unreal(image)


def chosen_maps(
    texture_set: TextureSet, resolution: int, picked: PurePosixPath | None = None, normal_format: str | None = None
) -> dict[str, MapSource]:
    """The best file for each map. `resolution` is the most that is of use.

    A `picked` image is taken, and the others match it. `normal_format` is for normal maps whose names give none.
    """
    images = texture_set.images + texture_set.extras
    wanted = (picked and map_names.resolution_of(picked)) or resolution
    offers = [(image, content) for image in images for content in image.contents]

    def order(offer: tuple[Reading, Content]) -> tuple[Any, ...]:
        image, content = offer
        pixels = map_names.resolution_of(image.file) or wanted
        is_picked = image.file == picked and len(image.contents) == 1
        return (
            not is_picked,
            image in texture_set.extras,
            content.rank,
            content.map == "normal" and _is_directx(image, normal_format),
            pixels > wanted,
            abs(pixels - wanted),
            image.variant,
            map_names.IMAGE_SUFFIXES.index(image.file.suffix.lower()),
        )

    offers.sort(key=order)
    # A numbered albedo keeps to the maps of its own number, and to those that all numbers share.
    numbered = [image.variant for image, content in offers if content.map == "albedo"]
    variant = next((image.variant for image in images if image.file == picked and image.variant in numbered), ())
    if variant := variant or next(iter(numbered), ()):
        offers = [offer for offer in offers if offer[0].variant in (variant, ()) or offer[0].variant not in numbered]
        offers.sort(key=lambda offer: offer[0].variant != variant)
    maps: dict[str, MapSource] = {}
    for image, content in offers:
        invert = _is_directx(image, normal_format) if content.map == "normal" else content.invert
        maps.setdefault(content.map, MapSource(image.file, content.channel, invert))
    return maps
