"""Finding buttons as a user does, by reading the screen. Tesseract does the reading."""

import csv
import difflib
import io
import os
import subprocess

from window_driver import at_place, sidebar, wait, window

_ZOOM = 3
_LIKENESS = 0.85
_LEVELS = "33%,60%", "25%,85%", "42%,75%"  # the greys between which text stands out; a hovered button is paler


def sidebar_box():
    region = sidebar()
    return region.x, region.y, region.width - 28, region.height  # without its tabs


def words_in(box, levels):
    """Each word with its left, middle and right in window pixels, whose y runs upwards."""
    left, bottom, width, height = box
    crop = f"{width}x{height}+{left}+{window().height - bottom - height}"
    # The red channel has pale text on dark, on a button that is pressed and blue as on a grey one.
    tidy = f"-channel R -separate +channel -resize {_ZOOM}00% -level {levels} -negate".split()
    screen = subprocess.check_output(["import", "-window", "root", "-crop", crop, "+repage", "ppm:-"])
    picture = subprocess.check_output(["convert", "-", *tidy, "pgm:-"], input=screen)
    command = ["tesseract", "-", "-", "--psm", "11", "--dpi", "300", "-c", "tessedit_do_invert=0", "tsv"]
    env = os.environ | {"OMP_THREAD_LIMIT": "1"}
    table = subprocess.run(command, input=picture, capture_output=True, check=True, env=env).stdout.decode()
    for row in csv.DictReader(io.StringIO(table), delimiter="\t", quoting=csv.QUOTE_NONE):
        if row["text"].strip():
            x, y, across, down = (int(row[name]) / _ZOOM for name in ("left", "top", "width", "height"))
            yield row["text"], left + x, bottom + height - y - down / 2, left + x + across


def _phrases(words, count):
    """Each run of so many words that follow each other on a line."""
    for first in words:
        run = [first]
        while len(run) < count:
            _, start, _, end = run[-1]
            after = [word for word in words if abs(word[2] - first[2]) < 7 and start < word[1] < end + 12]
            if not after:
                break
            run.append(min(after, key=lambda word: word[1]))
        yield " ".join(word[0] for word in run), (run[0][1] + run[-1][3]) / 2, first[2]


def find(label, box=None):
    """The middle of the words that are most like a label, and of several, the highest."""
    for levels in _LEVELS * 2:  # it may not have been drawn yet
        yield
        yield
        words = list(words_in(box or sidebar_box(), levels))
        likeness = lambda text: difflib.SequenceMatcher(None, text.lower(), label.lower()).ratio()  # noqa: E731
        found = [(likeness(text), y, x) for text, x, y in _phrases(words, len(label.split()))]
        if found and (best := max(found))[0] >= _LIKENESS:
            return {"x": round(best[2]), "y": round(best[1])}
    raise AssertionError(f"There is no {label!r} on the screen, only {' '.join(word[0] for word in words)}")


def click_on(label, box=None, right=0, up=0):
    place = yield from find(label, box)
    place = {"x": place["x"] + right, "y": place["y"] + up}
    yield from at_place(place, "LEFTMOUSE")
    return place


def choose(menu, entry, right=0, up=0):
    """Open a menu of the sidebar, and click one of its entries."""
    place = yield from click_on(menu, right=right, up=up)
    left, bottom = max(place["x"] - 330, 0), max(place["y"] - 420, 0)
    yield from click_on(entry, (left, bottom, 520, min(700, window().height - bottom)))


def type_into(label, text, box=None, right=110):
    """The field to the right of a label."""
    place = yield from click_on(label, box, right=right)
    for letter in text:
        window().event_simulate("A", "PRESS", unicode=letter, **place)
        window().event_simulate("A", "RELEASE", **place)
    yield
    for value in "PRESS", "RELEASE":
        window().event_simulate("RET", value, **place)
    yield


def open_only(panel):
    """Ctrl-click closes the others."""
    place = yield from find(panel)
    yield from at_place(place)
    for value in "PRESS", "RELEASE":
        window().event_simulate("LEFTMOUSE", value, ctrl=True, **place)
        yield
    yield from wait(0.5)  # panels slide into place
