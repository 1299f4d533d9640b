"""The collections that a terrain's chunk objects are linked to.

As a rule they lie beside the terrain, as its children. That is not enough where the terrain is linked from a
library or is itself instanced. Then they go into a collection that the terrain instances, so that Blender
takes them wherever it takes the terrain.
"""

from collections.abc import Callable
from typing import Any

from ..common import runtime_data
from ..common.linking import is_linked
from ..common.runtime_data import every_collection


def _holds(collection: Any, obj: Any) -> bool:
    """Blender finds a name far faster than `users_collection` finds an object, but a linked object may share it."""
    named = collection.objects.get(obj.name)
    return named is not None and (named == obj or obj in collection.objects[:])


def own_collections(terrain: Any) -> list[Any]:
    """Those of the terrain's collections that can be changed."""
    return [each for each in every_collection() if not is_linked(each) and _holds(each, terrain)]


class Homes:
    def __init__(self, owner: Callable[[], Any]) -> None:
        self._owner = owner
        self.instanced = False
        self._collection: Any = None
        self.collection_uid = 0

    @property
    def parent(self) -> Any:
        return None if self._uses_instancing() else self._owner()

    def collections(self) -> list[Any]:
        owner = self._owner()
        if not self._uses_instancing():
            self.forget()
            release(owner)
            return own_collections(owner) or [scene.collection for scene in owner.users_scene if not scene.library]
        if not runtime_data.is_alive(self._collection):
            self._collection = runtime_data.new_collection("Karst Chunks")
            self.collection_uid = self._collection.session_uid
        if owner.instance_collection != self._collection:
            owner.instance_type = "COLLECTION"
            owner.instance_collection = self._collection
        return [self._collection]

    def forget(self) -> None:
        self._collection, self.collection_uid = None, 0

    def _uses_instancing(self) -> bool:
        """A collection that the user has made the terrain instance is left in place."""
        if not self.instanced:
            return False
        collection = self._owner().instance_collection
        return collection is None or runtime_data.is_transient(collection)


def release(terrain: Any) -> None:
    """Leave the terrain object as the user had it."""
    if terrain.instance_collection and runtime_data.is_transient(terrain.instance_collection):
        terrain.instance_type = "NONE"
        terrain.instance_collection = None
