"""What the name of one image may say: its set, its maps and its resolution. None of this needs Blender."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from .map_words import CONTENTS, Content

Words = tuple[str, ...]

# Of one map in several formats, the first is taken.
IMAGE_SUFFIXES = ".png", ".tif", ".tiff", ".exr", ".tga", ".bmp", ".webp", ".jpg", ".jpeg"
PREVIEW_WORDS = {"preview", "previews", "thumb", "thumbs", "thumbnail", "thumbnails"}
# These mark a preview only after the map's word, since a set may be called Flat Rock.
_RENDER_WORDS = {"sphere", "cube", "cylinder", "flat", "render", "renders"}
_FORMATS = {suffix[1:] for suffix in IMAGE_SUFFIXES}
_NORMAL_FORMATS = {"dx": "directx", "gl": "opengl", "ogl": "opengl"}
# What may follow a map's word without naming a set. Poliigon ends names with their workflow.
_QUALIFIERS = {"map", "tex", "texture", "var", "v", "bit", "hires", "metalness", "specular", "srgb", "linear", "raw"}
_BIT_DEPTHS = {"16", "32"}
_PLAIN_FOLDERS = {"textures", "texture", "tex", "maps", "images", "regular", "metalness", "specular", "hires"}
_WORD = re.compile(r"\d+|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_A-Za-z]+")
_THOUSANDS = re.compile(r"(?<!\d)(\d{1,2})[kK](?![a-z])")
_PIXELS = re.compile(r"(?<![a-z\d])(256|512|1024|2048|4096|8192)(?:x\d+|px)?(?![a-z\d])", re.IGNORECASE)
# Spellings that would otherwise fall into the wrong words.
_RESPELLINGS = (
    (r"direct[\W_]?x", " dx "),
    (r"open[\W_]?gl", " gl "),
    (r"(normal|norm|nor|nrm)(dx|o?gl)(?![a-z])", r"\1 \2 "),
    (r"(?<![a-z])(lod\d+|srgb)", " "),
)


class Reading(NamedTuple):
    """One way to split an image's name into the name of its set and the word for its map."""

    file: PurePosixPath
    name: Words
    word: str
    variant: tuple[int, ...] = ()  # the numbers after the word, as in VAR2 or a UDIM tile
    words_after: int = 0
    is_last: bool = True  # no part of the set's name follows the word
    is_run_on: bool = False  # the word is only the end of a longer one, as in `hillnormal`

    @property
    def contents(self) -> tuple[Content, ...]:
        return CONTENTS[self.word]

    @property
    def key(self) -> str:
        return "".join(self.name)


def _all_words(text: str) -> list[str]:
    text = _PIXELS.sub(" ", _THOUSANDS.sub(" ", text))
    for pattern, spelling in _RESPELLINGS:
        text = re.sub(pattern, spelling, text, flags=re.IGNORECASE)
    return [word.lower() for word in _WORD.findall(text)]


def words_of(text: str) -> Words:
    """In lower case, without resolutions, formats and Unreal's prefix."""
    words = [word for word in _all_words(text) if word not in _FORMATS and word not in _NORMAL_FORMATS]
    return tuple(words[1:] if words[:1] == ["t"] else words)


def runs_of(words: Words) -> Iterator[tuple[int, int, str]]:
    """Each run of neighbouring words: its start, its end and its letters."""
    for start in range(len(words)):
        for end in range(start + 1, len(words) + 1):
            yield start, end, "".join(words[start:end])


def resolution_of(file: PurePosixPath) -> int:
    """In pixels, as the name or else the nearest folder gives it, or 0."""
    for part in file.stem, *reversed(file.parent.parts):
        if found := _THOUSANDS.findall(part):
            return int(found[-1]) * 1024
        if found := _PIXELS.findall(part):
            return int(found[-1])
    return 0


def named_normal_format(file: PurePosixPath) -> str | None:
    """As the name or else the nearest folder gives it."""
    words = [word for part in (*file.parent.parts, file.stem) for word in _all_words(part)]
    return next((_NORMAL_FORMATS[word] for word in reversed(words) if word in _NORMAL_FORMATS), None)


def is_named_for_unreal(reading: Reading) -> bool:
    stem = reading.file.stem
    return stem.lower().startswith("t_") or (_all_words(stem)[0] == "t" and reading.word == "n")


def folders_of(file: PurePosixPath) -> Words:
    """The folders that tell one set from another, which `textures` and `REGULAR/2K` do not."""
    names = ("".join(word for word in words_of(part) if word not in _PLAIN_FOLDERS) for part in file.parent.parts)
    return tuple(filter(None, names))


def is_passed_over(folder_or_file: str) -> bool:
    """Whether it is hidden, or a folder of previews."""
    name = folder_or_file.lower()
    return name.startswith(".") or name in PREVIEW_WORDS or name in ("__macosx", "renders")


def is_image(file: PurePosixPath) -> bool:
    return file.suffix.lower() in IMAGE_SUFFIXES and not any(map(is_passed_over, file.parts))


def is_preview(reading: Reading) -> bool:
    """Whether a word after the map's says so."""
    words = words_of(reading.file.stem)
    after = words[len(words) - reading.words_after :]
    name_comes_first = "".join(words) != reading.word + "".join(after)
    return not PREVIEW_WORDS.isdisjoint(after) or (name_comes_first and not _RENDER_WORDS.isdisjoint(after))


def _reading(file: PurePosixPath, before: Words, word: str, after: Words) -> Reading:
    rest = [each for each in after if each not in _QUALIFIERS]
    if all(each.isdecimal() for each in rest):
        variant = tuple(int(each) for each in rest if each not in _BIT_DEPTHS)
        return Reading(file, before, word, variant, len(after))
    return Reading(file, (*before, *rest), word, words_after=len(after), is_last=False)


def readings_of(file: PurePosixPath) -> Iterator[Reading]:
    """`rough_wood_diff` is the albedo of rough wood, or the roughness of "wood diff". Its neighbours decide."""
    words = words_of(file.stem)
    for start, end, letters in runs_of(words):
        before, after = words[:start], words[end:]
        if letters in CONTENTS:
            reading = _reading(file, before, letters, after)
            if len(letters) > 1 or reading.is_last or not before:
                yield reading
        for cut in range(1, len(letters) - 1) if end == start + 1 else ():
            if letters[cut:] in CONTENTS:
                yield _reading(file, (*before, letters[:cut]), letters[cut:], after)._replace(is_run_on=True)
