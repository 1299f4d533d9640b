"""A terrain's entrances and chambers, as they are stored."""

from collections.abc import Sequence
from typing import Any

from ...core.settings.caves import CavePlace
from ..common import change_tracking
from ..properties import generate
from ..properties.cave_places import PLACES, fit_handle, new_handle
from ..properties.handle_lists import remove_handles


def _write(item: Any, place: CavePlace) -> Any:
    with change_tracking.quietly():
        generate.write_settings(item, place)
    return item


def add_place(terrain: Any, place: CavePlace) -> Any:
    """Returns its object."""
    return new_handle(_write(PLACES.entries_of(terrain).add(), place))


def copy_place(terrain: Any, index: int) -> Any:
    items = PLACES.entries_of(terrain)
    place = generate.read_settings(CavePlace, items[index])
    return _write(items.add(), place)


def save_places(terrain: Any, places: Sequence[CavePlace]) -> None:
    """Entries keep their objects where they can."""
    items, handles = PLACES.entries_of(terrain), PLACES.handles_of(terrain)
    for index, place in enumerate(places):
        rest = {at: generate.read_settings(CavePlace, items[at]) for at in range(index, len(items))}
        same = [at for at, old in rest.items() if old == place]
        unwanted = [at for at, old in rest.items() if old.kind == place.kind and old not in places[index:]]
        at = [*same, *unwanted, len(items)][0]
        if at == len(items):
            add_place(terrain, place)
        elif not same:
            _write(items[at], place)
            for handle in handles.get(items[at].get(PLACES.mark), ())[:1]:
                fit_handle(items[at], handle)
        items.move(at, index)
    remove_handles([obj for item in items[len(places) :] for obj in handles.get(item.get(PLACES.mark), ())])
    while len(items) > len(places):
        items.remove(len(items) - 1)
    change_tracking.settings_changed(terrain)
