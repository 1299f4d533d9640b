"""Files that all of a terrain's tiles share, such as maps, models and scenes."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from ..cache_keys import BAKE_VERSION, hash_parts
from ..jobs import Baked
from .claims import Claim, Owner
from .folder import Folder


class Asset(NamedTuple):
    key: str
    recipe: str  # a digest of all that it is made from
    files: Collection[str]  # their names, as far as those are known before it is made
    make: Callable[[], Baked]


class Assets:
    """Writes the shared files that are missing or out of date. The folder removes any that a bake does not ask for."""

    def __init__(self, folder: Folder, owner: Owner) -> None:
        self._folder = folder
        self._claim = Claim(owner, None)
        self.claims: dict[str, Claim] = {}
        self.recipes: list[str] = []  # of all that it has been asked to write

    def _key(self, key: str) -> str:
        return f"{self._claim.owner.prefix} {key}"

    def is_current(self, asset: Asset) -> bool:
        return self._folder.current(self._key(asset.key), hash_parts(BAKE_VERSION, asset.recipe)) is not None

    def write(self, asset: Asset) -> Any:
        """Write an asset unless it is up to date, and return its entry for the manifest."""
        self.recipes.append(asset.recipe)
        if not self.is_current(asset):
            self._folder.put(self._key(asset.key), hash_parts(BAKE_VERSION, asset.recipe), *asset.make(), self._claim)
        return self.keep(asset.key)

    def keep(self, key: str) -> Any:
        """Keep an asset as an earlier bake wrote it. Returns its entry for the manifest, or None if there is none."""
        if (info := self._folder.info(self._key(key))) is not None:
            self.claims[self._key(key)] = self._claim
        return info
