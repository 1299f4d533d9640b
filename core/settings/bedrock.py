"""The settings of the rock's beds and joints."""

from dataclasses import dataclass

from .declaration import SEEDS, Settings, setting


@dataclass(frozen=True)
class Bedrock(Settings):
    """One set of beds and joints, which cliffs, caves, drainage, colours and the Rock brushes all follow."""

    thickness: float = setting(6.0, "Bed Thickness", "From one hard bed to the next, on average", 1, 100, "m")
    dip: float = setting(2.0, "Dip", "How steeply the beds are tilted", 0, 60, "°")
    dip_direction: float = setting(30.0, "Dip Direction", "Where they sink to, anticlockwise from east", -360, 360, "°")
    folding: float = setting(5.0, "Folding", "How far the beds are bent up and down", 0, 1000, "m")
    fold_scale: float = setting(900.0, "Fold Scale", "Width of the largest folds", 50, 20_000, "m")
    joint_spacing: float = setting(7.0, "Joint Spacing", "Width of the blocks that the rock breaks into", 2, 50, "m")
    joint_angle: float = setting(20.0, "Joint Angle", "Turns the joints anticlockwise", -360, 360, "°")
    hardness: float = setting(0.0, "Hard Beds", "How much the hard beds slow the drainage", 0, 1)
    cliffs: float = setting(0.0, "Cliffs", "Makes cliffs of the hard beds on slopes, and benches of the soft", 0, 1)
    crags: float = setting(0.0, "Crags", "How far buttresses stand out from steep ground", 0, 30, "m")
    ledges: float = setting(0.0, "Ledges", "How far hard beds overhang soft ones on cliffs", 0, 10, "m")
    blocks: float = setting(0.0, "Blocks", "How far single blocks stand out from cliffs", 0, 10, "m")
    bands: float = setting(0.0, "Colour Bands", "How much the beds differ in colour", 0, 1)
    stains: float = setting(0.0, "Stains", "Dark and rusty streaks down steep rock", 0, 1)
    seed: int = setting(0, "Bed Pattern", "Another number gives other beds and joints", *SEEDS)

    @property
    def without_colour(self) -> "Bedrock":
        """Without what only colours it."""
        return self.replace(bands=0, stains=0)

    @property
    def for_drainage(self) -> "Bedrock":
        """With only what changes the drainage."""
        names = "thickness", "dip", "dip_direction", "folding", "fold_scale", "hardness", "seed"
        return Bedrock(**{name: getattr(self, name) for name in names if self.hardness})
