"""Blender properties, made from the core's declared settings."""

from collections.abc import Callable, Container
from typing import Any, TypeVar

import bpy

from ...core.base.checks import Off, Spec
from ...core.settings.declaration import Settings

S = TypeVar("S", bound=Settings)
_INITIALS = {"cpu", "gpu", "glb", "fbx", "obj", "usd", "stl", "png", "raw", "exr"}
Update = Callable[[Any, Any], None] | None
_offs: dict[Any, Off] = {}  # by the property's annotation


def property_of(default: Any, spec: Spec, update: Update = None, **overrides: Any) -> Any:
    options: dict[str, Any] = {"name": spec.label, "description": spec.tip, "default": default}
    if update:
        options["update"] = update
    if spec.off is None:
        return _property(default, spec, options | overrides)
    # A drag must stop short of the value that turns the setting off, or its field would vanish under the mouse.
    step = 1 if isinstance(default, int) else 0.01
    short = {"soft_min": spec.off.value + step} if spec.off.value == spec.low else {"soft_max": spec.off.value - step}
    made = _property(default, spec, options | short | overrides)
    _offs[made] = spec.off
    return made


def off_of(group: Any, name: str) -> Off | None:
    """What turns this property of a group off, if anything does."""
    return _offs.get(type(group).__annotations__.get(name))


def is_off(group: Any, name: str) -> bool:
    off = off_of(group, name)
    return off is not None and getattr(group, name) == off.value


def _property(default: Any, spec: Spec, options: dict[str, Any]) -> Any:
    if isinstance(default, bool):
        return bpy.props.BoolProperty(**options)
    if isinstance(default, str):
        return bpy.props.EnumProperty(
            items=[(each, each.upper() if each in _INITIALS else each.title(), spec.tip) for each in spec.choices],
            **options,
        )
    if isinstance(default, int):
        return bpy.props.IntProperty(min=int(spec.low), max=int(spec.high), **options)
    if spec.unit == "m":
        options = {"subtype": "DISTANCE", "unit": "LENGTH", "step": min(max(abs(default), 10), 100)} | options
    elif spec.unit:
        options["name"] += f" ({spec.unit})"
    elif spec.high == 1:
        options["subtype"] = "FACTOR"
    return bpy.props.FloatProperty(min=spec.low, max=spec.high, **options)


def properties_of(
    defaults: Settings, update: Update, classes: list[type], prefix: str = "Karst", **entries: type
) -> dict[str, Any]:
    """Annotations for a property group. Classes are made for nested groups, and for lists that have no `entries`.

    They are added to `classes`.
    """
    annotations = {}
    for name, _, spec in defaults.declared():
        default = getattr(defaults, name)
        if spec:
            annotations[name] = property_of(default, spec, update)
        else:
            group = group_of(prefix + name.title(), default, update, classes, **entries)
            annotations[name] = bpy.props.PointerProperty(type=group, name=name.title())
    for name, kind, _ in defaults.lists():
        entry = entries.get(name) or group_of(prefix + name.title(), kind(), update, classes)
        annotations[name] = bpy.props.CollectionProperty(type=entry, name=name.title())
    return annotations


def with_settings(update: Update, classes: list[type], *defaults: Settings) -> Callable[[type], type]:
    """Decorates a property group, which then has a property for each of these settings beside its own."""

    def decorate(cls: type) -> type:
        for each in defaults:
            cls.__annotations__ = cls.__annotations__ | properties_of(each, update, classes)
        return cls

    return decorate


def group_of(name: str, defaults: Settings, update: Update, classes: list[type], **entries: type) -> type:
    annotations = properties_of(defaults, update, classes, name, **entries)
    classes.append(type(name, (bpy.types.PropertyGroup,), {"__annotations__": annotations}))
    return classes[-1]


def read_settings(kind: type[S], group: Any, /, **extra: Any) -> S:
    values = {
        name: getattr(group, name) if spec else read_settings(type(default), getattr(group, name))
        for name, default, spec in kind.declared()
        if name not in extra
    }
    for name, entry, _ in kind.lists():
        if name not in extra:
            values[name] = [read_settings(entry, item) for item in getattr(group, name)]
    return kind(**values, **extra)


def write_settings(group: Any, settings: Settings, leave: Container[str] = ()) -> None:
    """Store every value, defaults too, so that a later change of default cannot change a saved world.

    The names to `leave` count in nested groups too.
    """
    for name, _, spec in settings.declared():
        if name not in leave:
            if spec:
                setattr(group, name, getattr(settings, name))
            else:
                write_settings(getattr(group, name), getattr(settings, name), leave)
    for name, _, _ in settings.lists():
        if name not in leave:
            _write_list(getattr(group, name), getattr(settings, name))


def _write_list(items: Any, entries: tuple[Settings, ...]) -> None:
    while len(items) > len(entries):
        items.remove(len(items) - 1)
    for index, entry in enumerate(entries):
        write_settings(items[index] if index < len(items) else items.add(), entry)
