"""The actors of an Unreal level."""

from __future__ import annotations

from typing import Any

import unreal

from .unreal_bake import CENTIMETRES, CUSTOM_FLOATS, GROUND_COVER, Batch, BuildError, Pose

_PLAIN_SUN: dict[str, Any] = {
    "engine_direction": [-0.6, 0.53, 0.6],
    "colour": [1, 0.95, 0.85],
    "strength": 5.0,
    "sky": None,
}
_PLAIN_HAZE = 0.2
_SHADOW_DISTANCE = 500 * CENTIMETRES
_FARTHEST = 2**31 - 1  # a cull distance is an int32


def _actor_editor() -> Any:
    return unreal.get_editor_subsystem(unreal.EditorActorSubsystem)


def _tag_of(actor: Any) -> str:
    """It holds the actor's own name, so a copy that the artist makes is not taken for the script's."""
    return f"Karst_{actor.get_name()}"


def remove_earlier_actors() -> None:
    if earlier := [each for each in _actor_editor().get_all_level_actors() if each.actor_has_tag(_tag_of(each))]:
        _actor_editor().destroy_actors(earlier)


def _spawn(kind: Any, folder: str, label: str, position: Any = (0, 0, 0)) -> Any:
    actor = _actor_editor().spawn_actor_from_class(kind, unreal.Vector(*position))
    if actor is None:
        raise BuildError(f"Unreal could not add {label} to the level. The Output Log says why.")
    actor.set_actor_label(label)
    actor.set_folder_path(f"Karst/{folder}")
    actor.tags = [_tag_of(actor)]
    return actor


def _add_component(actor: Any, kind: Any) -> Any:
    """As the Add button does it, so that it is saved with the level."""
    subobjects = unreal.get_engine_subsystem(unreal.SubobjectDataSubsystem)
    if actor.root_component:
        actor.root_component.set_mobility(unreal.ComponentMobility.STATIC)
    parent = subobjects.k2_gather_subobject_data_for_instance(actor)[0]
    handle, reason = subobjects.add_new_subobject(unreal.AddNewSubobjectParams(parent, kind, None, False, True))
    library = unreal.SubobjectDataBlueprintFunctionLibrary
    component = library.get_object(library.get_data(handle))
    if not isinstance(component, kind):
        raise BuildError(f"Unreal could not add a component to {actor.get_actor_label()}. {reason}")
    return component


def _show_mesh(folder: str, label: str, position: list[float], mesh: Any, collides: bool) -> Any:
    component = _spawn(unreal.StaticMeshActor, folder, label, position).static_mesh_component
    component.set_static_mesh(mesh)
    component.set_collision_profile_name("BlockAll" if collides else "NoCollision")
    return component


def add_tile(tile: dict[str, Any], mesh: Any) -> None:
    component = _show_mesh("Ground", tile["name"], tile["engine_position"], mesh, bool(tile.get("collision")))
    # Or the sun would shine into a cave that the region's edge cuts.
    component.set_editor_property("cast_shadow_as_two_sided", True)


def add_water(surface: dict[str, Any], mesh: Any) -> None:
    _show_mesh("Water", surface["node"], surface["engine_position"], mesh, collides=False).set_cast_shadow(False)


def _transform_of(pose: Pose) -> Any:
    transform = unreal.Transform()
    transform.translation = unreal.Vector(*pose.position)
    transform.rotation = unreal.Quat(*pose.rotation)
    transform.scale3d = unreal.Vector(pose.scale, pose.scale, pose.scale)
    return transform


def _add_batch(actor: Any, batch: Batch, mesh: Any) -> None:
    component = _add_component(actor, unreal.HierarchicalInstancedStaticMeshComponent)
    component.set_mobility(unreal.ComponentMobility.STATIC)
    component.set_collision_profile_name("NoCollision")  # first, or each instance would get a body
    component.set_static_mesh(mesh)
    reach = min(round(batch.view_distance * CENTIMETRES), _FARTHEST)
    component.set_cull_distances(round(0.7 * reach), reach)
    settings = {"num_custom_data_floats": CUSTOM_FLOATS, "can_ever_affect_navigation": False}
    if batch.model in GROUND_COVER:
        # It would cost more in the shadow maps and in Lumen than everything else together.
        settings |= {"cast_shadow": False, "affect_distance_field_lighting": False, "visible_in_ray_tracing": False}
    for name, value in settings.items():
        component.set_editor_property(name, value)
    component.add_instances([_transform_of(pose) for pose in batch.poses], False)
    component.set_editor_property("per_instance_sm_custom_data", batch.custom_data)


def add_plants(tile: dict[str, Any], batches: list[Batch], meshes: dict[str, dict[int, Any]]) -> None:
    actor = _spawn(unreal.Actor, "Plants", f"{tile['name']}_Plants", tile["engine_position"])
    for batch in batches:
        # A tile that an earlier bake left may have a model that is gone.
        if mesh := meshes.get(batch.model, {}).get(batch.variant):
            _add_batch(actor, batch, mesh)
    # An actor that was spawned with no root has lost its place.
    actor.set_actor_location(unreal.Vector(*tile["engine_position"]), False, False)


def add_line(folder: str, line: dict[str, Any]) -> None:
    """The Y of a point's scale is the width there in metres, which suits a spline mesh that is a metre wide."""
    points = line["engine_points"]
    spline = _add_component(_spawn(unreal.Actor, folder, line["name"], points[0]), unreal.SplineComponent)
    spline.set_editor_property("spline_has_been_edited", True)
    spline.set_spline_points([unreal.Vector(*point) for point in points], unreal.SplineCoordinateSpace.WORLD, False)
    for at, width in enumerate(line["widths"]):
        spline.set_scale_at_spline_point(at, unreal.Vector(1, width, 1), False)
    spline.update_spline()


def add_daylight(sun: dict[str, Any] | None) -> None:
    sun = sun or _PLAIN_SUN
    lamp = _spawn(unreal.DirectionalLight, "Daylight", "Sun")
    light = lamp.get_component_by_class(unreal.DirectionalLightComponent)
    light.set_mobility(unreal.ComponentMobility.MOVABLE)
    downward = unreal.Vector(*(-each for each in sun["engine_direction"]))
    lamp.set_actor_rotation(unreal.MathLibrary.make_rot_from_x(downward), False)
    light.set_intensity(sun["strength"])
    # Under Karst's sky a sun has its colour from the air, and Unreal's air gives it that again.
    red, green, blue = (1, 1, 1) if sun["sky"] else sun["colour"]
    light.set_light_color(unreal.LinearColor(red, green, blue, 1))
    light.set_atmosphere_sun_light(True)
    light.set_dynamic_shadow_distance_movable_light(_SHADOW_DISTANCE)
    _spawn(unreal.SkyAtmosphere, "Daylight", "Sky")
    ambient = _spawn(unreal.SkyLight, "Daylight", "Sky Light").get_component_by_class(unreal.SkyLightComponent)
    ambient.set_mobility(unreal.ComponentMobility.MOVABLE)
    ambient.set_editor_property("real_time_capture", True)
    haze = sun["sky"]["haze"] if sun["sky"] else _PLAIN_HAZE
    fog = _spawn(unreal.ExponentialHeightFog, "Daylight", "Haze")
    density = {"fog_density": 0.002 * haze + 0.011 * haze**3, "fog_height_falloff": 0.02}
    fog.get_component_by_class(unreal.ExponentialHeightFogComponent).set_editor_properties(density)
