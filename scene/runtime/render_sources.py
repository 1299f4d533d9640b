"""Having a render evaluate the moving sources of shapes, without showing those that are hidden from it."""

from collections.abc import Iterator
from typing import Any

from ..common import runtime_data
from ..display.object_pool import RAY_VISIBILITY
from .animation import has_keyed_visibility


def _rendered_objects(collection: Any) -> Iterator[Any]:
    if not collection.hide_render:
        yield from (obj for obj in collection.objects if not obj.hide_render)
        for child in collection.children:
            yield from _rendered_objects(child)


class RevealedSources:
    """A render does not evaluate what is hidden from it. So such a source is hidden from every ray instead."""

    def __init__(self) -> None:
        self._flags: dict[Any, dict[str, bool]] = {}
        self._links: list[tuple[Any, Any]] = []

    def reveal(self, sources: list[Any], scene: Any) -> None:
        if scene.render.engine == "BLENDER_WORKBENCH":  # which has no rays, and would show them
            return
        hidden = set(scene.objects) - set(_rendered_objects(scene.collection)) if sources else set()
        for source in sources:
            is_hidden = source.hide_render or source in hidden
            if is_hidden and source not in self._flags and not has_keyed_visibility(source):
                self._flags[source] = {name: getattr(source, name) for name in ("hide_render", *RAY_VISIBILITY)}
                for name in self._flags[source]:
                    setattr(source, name, False)
                if source in hidden and not scene.library and scene.collection not in source.users_collection:
                    scene.collection.objects.link(source)  # its own collection may be the hidden one
                    self._links.append((scene, source))

    def conceal(self) -> None:
        while self._links:
            scene, source = self._links.pop()
            if runtime_data.is_alive(scene) and runtime_data.is_alive(source):
                scene.collection.objects.unlink(source)
        while self._flags:
            source, flags = self._flags.popitem()
            for name, value in flags.items() if runtime_data.is_alive(source) else ():
                setattr(source, name, value)
