@tool
extends Node3D
## Karst's plants and rocks. As it enters the tree, it makes a MultiMesh for each model in each cell of the map.
## Those are not saved with the scene.

const FLOATS := 20  # of an instance: its transform, its colour and its custom data
const ERROR_PER_METRE := 1.0 / 1000.0  # turns the distance of an LOD into the error by which Godot chooses one
const STREAMS := [Mesh.ARRAY_VERTEX, Mesh.ARRAY_NORMAL, Mesh.ARRAY_COLOR, Mesh.ARRAY_TEX_UV, Mesh.ARRAY_TEX_UV2]

## By name: a model's scene, the nodes of each variant's LODs, their distances, and the names of its materials.
@export var models := {}
## What replaces each material of the built-in models.
@export var materials := {}
## One resource for each tile.
@export var tables := []

var _sources := {}
var _meshes := {}
var _ranged_materials := {}


func _ready() -> void:
	for table: Resource in tables:
		_add_tile(table)
	for source: Node in _sources.values():
		source.free()
	_sources.clear()


func _add_tile(table: Resource) -> void:
	var tile := Node3D.new()
	tile.name = table.resource_path.get_file().get_basename()
	tile.position = table.get_meta("origin")
	var packed: PackedByteArray = table.get_meta("buffer")
	var buffer := packed.decompress(table.get_meta("size"), FileAccess.COMPRESSION_ZSTD).to_float32_array()
	var start := 0
	for group: Dictionary in table.get_meta("groups"):
		for cell in group.counts.size():
			var end: int = start + group.counts[cell] * FLOATS
			var mesh := _mesh(group.model, group.variants[cell], group.view_distance)
			if mesh:
				tile.add_child(_instances(mesh, buffer.slice(start, end), group))
			start = end
	add_child(tile)


func _instances(mesh: Mesh, buffer: PackedFloat32Array, group: Dictionary) -> MultiMeshInstance3D:
	var multimesh := MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.use_colors = true
	multimesh.use_custom_data = true
	multimesh.mesh = mesh
	@warning_ignore("integer_division")
	multimesh.instance_count = buffer.size() / FLOATS
	multimesh.buffer = buffer
	var node := MultiMeshInstance3D.new()
	node.multimesh = multimesh
	node.visibility_range_end = group.view_distance + group.cell_size * 0.75
	node.gi_mode = GeometryInstance3D.GI_MODE_DISABLED
	node.set_meta("model", group.model)
	# Ground cover would cost more in the shadow maps than everything else together.
	if models[group.model].is_ground_cover:
		node.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	return node


func _mesh(model: String, variant: int, view_distance: float) -> Mesh:
	var key := [model, variant, view_distance]
	if not _meshes.has(key):
		var levels := _levels(model, variant)
		if levels.is_empty():
			_meshes[key] = null
		elif models[model].materials.is_empty():
			_meshes[key] = levels[0]
		else:
			_meshes[key] = _with_lods(levels, models[model], view_distance)
	return _meshes[key]


func _levels(model: String, variant: int) -> Array[Mesh]:
	var levels: Array[Mesh] = []
	if models.has(model) and variant < models[model].variants.size():
		if not _sources.has(model):
			_sources[model] = models[model].scene.instantiate()
		for level: String in models[model].variants[variant]:
			var node := _sources[model].get_node_or_null(level) as MeshInstance3D
			if node:
				levels.append(node.mesh)
	return levels


## Godot's LODs are lists of indices into one set of vertices, so those of all levels are joined.
func _with_lods(levels: Array[Mesh], model: Dictionary, view_distance: float) -> Mesh:
	var mesh := ArrayMesh.new()
	for material: String in model.materials:
		var joined := []
		joined.resize(Mesh.ARRAY_MAX)
		var lists: Array[PackedInt32Array] = []
		for level in levels:
			lists.append(_append(joined, level, material))
		if joined[Mesh.ARRAY_VERTEX] == null:
			continue
		joined[Mesh.ARRAY_INDEX] = lists[0]
		var lods := {}
		for at in range(1, lists.size()):
			lods[model.lod_distances[at - 1] * ERROR_PER_METRE] = lists[at]
			# No LOD may have as many indices as the first list, so that is filled up with empty triangles.
			if lists[at].size() >= joined[Mesh.ARRAY_INDEX].size():
				joined[Mesh.ARRAY_INDEX].resize(lists[at].size() + 3)
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, joined, [], lods)
		mesh.surface_set_material(mesh.get_surface_count() - 1, _material(material, view_distance))
	return mesh


## Adds the vertices that wear a material, and returns their indices. Without any, that is one empty triangle.
func _append(joined: Array, level: Mesh, material: String) -> PackedInt32Array:
	for surface in level.get_surface_count():
		if level.surface_get_material(surface).resource_name == material:
			var arrays := level.surface_get_arrays(surface)
			var indices: PackedInt32Array = arrays[Mesh.ARRAY_INDEX]
			var first: int = joined[Mesh.ARRAY_VERTEX].size() if joined[Mesh.ARRAY_VERTEX] else 0
			for at in indices.size() if first else 0:
				indices[at] += first
			for stream: int in STREAMS:
				joined[stream] = joined[stream] + arrays[stream] if first else arrays[stream]
			return indices
	return PackedInt32Array([0, 0, 0])


func _material(material: String, view_distance: float) -> Material:
	var key := [material, view_distance]
	if not _ranged_materials.has(key):
		var copy: Material = materials[material].duplicate()
		if copy is ShaderMaterial:
			copy.set_shader_parameter("view_distance", view_distance)
		_ranged_materials[key] = copy
	return _ranged_materials[key]
