"""Lines of numbers, however an editor or a spreadsheet has saved them."""

import json
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from ...base.errors import KarstError

_SPELLINGS = str.maketrans({"\u2212": "-", "\u2013": "-"} | dict.fromkeys("\"'|;\x1a\ufeff\u200b", " "))
_NUMBER = r"[-+]?+(?:(?:\d++\.?+\d*+|\.\d++)(?:e[-+]?+\d++)?+|nan|inf(?:inity)?+)"
_NUMBERS = re.compile(rf"(?:{_NUMBER}(?: |$))*+", re.IGNORECASE | re.ASCII)
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_OTHER_NANS = re.compile(r"-?1\.#[A-Z]+0*|#N/A|\bNA\b")  # of old C, of spreadsheets and of R
_LONGEST_SIDECAR = 1 << 22


def open_text(path: Path) -> TextIO:
    with path.open("rb") as file:
        return path.open(encoding=json.detect_encoding(file.read(4)), errors="replace")


def short_text(path: Path) -> str:
    """All of a header or some other small file."""
    if path.stat().st_size > _LONGEST_SIDECAR:
        raise KarstError(f"{path.name} is over {_LONGEST_SIDECAR >> 20} MB, too large for a file of its kind.")
    with open_text(path) as text:
        return text.read().strip()


def lines_of(path: Path) -> Iterator[tuple[int, str]]:
    """With their numbers, and without comments and empty lines."""
    with open_text(path) as text:
        for number, line in enumerate(text, 1):
            line = unicodedata.normalize("NFKC", line).translate(_SPELLINGS).strip()
            if "#" in line or "NA" in line:
                line = _OTHER_NANS.sub("nan", line).partition("#")[0].strip()
            if line.strip(", \t"):
                yield number, line


def starts_with_number(line: str) -> bool:
    return re.match(rf"[\s,]*{_NUMBER}(?:[\s,]|$)", line, re.IGNORECASE) is not None


class NumberReader:
    """Checks the numbers of one file, and gives them decimal points. Call `finish` after the last line."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.commas_separate = False
        self._has_decimal_comma = False
        self._doubt: tuple[int, str] | None = None

    def words(self, number: int, line: str) -> list[str]:
        return self._without_commas(number, line) if "," in line else line.split()

    def cleaned(self, number: int, line: str) -> str:
        return self.checked(number, self.words(number, line))

    def checked(self, number: int, words: list[str]) -> str:
        """Joined by spaces, if they are all numbers."""
        text = " ".join(words)
        if (checked := _NUMBERS.match(text)) and checked.end() < len(text):
            word = text[checked.end() :].partition(" ")[0]
            raise KarstError(f"{self._name}, line {number}: {word[:30]!r} is not a number.")
        return text

    def finish(self) -> None:
        if self._doubt and not self._has_decimal_comma:
            number, word = self._doubt
            raise KarstError(
                f"{self._name}, line {number}: the comma in {word} may mark decimals or thousands; "
                "save the file with decimal points and no thousands marks."
            )

    def _without_commas(self, number: int, line: str) -> list[str]:
        words = [bare for word in line.split() if (bare := word.strip(","))]
        if len(words) == 1 and (self.commas_separate or "." in line or words[0].count(",") > 1):
            self.commas_separate = True
            return [word for word in words[0].split(",") if word]
        for word in (word for word in words if "," in word):
            if "." in word or word.count(",") > 1:
                raise KarstError(
                    f"{self._name}, line {number}: commas are used in more than one way; remove the thousands marks."
                )
            if _MAYBE_THOUSANDS.fullmatch(word):
                self._doubt = self._doubt or (number, word)
            else:
                self._has_decimal_comma = True
        return [word.replace(",", ".") for word in words]
