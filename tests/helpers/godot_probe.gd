extends SceneTree
## Opens a baked level, and answers the questions in the JSON file that follows "--" with another JSON file.
## `rays` are origins of rays that point down. Each of `views` is saved as a picture.


func _initialize() -> void:
	var path := OS.get_cmdline_user_args()[0]
	var asked: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(path))
	var started := Time.get_ticks_msec()
	var level: Node = load(asked.scene).instantiate()
	root.add_child(level)
	await physics_frame
	var answer := {"seconds": (Time.get_ticks_msec() - started) / 1000.0}
	await physics_frame
	answer.hits = asked.get("rays", []).map(_hit)
	answer.instances = _instances(level, asked.get("with_transforms", false))
	answer.meshes = level.find_children("*", "MeshInstance3D", true, false).map(_mesh)
	answer.lines = level.find_children("*", "Path3D", true, false).map(_line)
	answer.sun = _list(level.find_child("Sun").global_basis.z)
	answer.triangles = []
	for view: Dictionary in asked.get("views", []):
		await _photograph(view)
		answer.triangles.append(root.get_render_info(Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME))
	FileAccess.open(path + ".answer", FileAccess.WRITE).store_string(JSON.stringify(answer))
	quit()


func _vector(values: Array) -> Vector3:
	return Vector3(values[0], values[1], values[2])


func _list(vector: Vector3) -> Array:
	return [vector.x, vector.y, vector.z]


func _hit(origin: Array) -> Variant:
	var ray := PhysicsRayQueryParameters3D.create(_vector(origin), _vector(origin) + Vector3.DOWN * 2000)
	var hit := root.world_3d.direct_space_state.intersect_ray(ray)
	return _list(hit.position) if hit else null


func _instances(level: Node, with_transforms: bool) -> Dictionary:
	var models := {}
	for node: MultiMeshInstance3D in level.find_children("*", "MultiMeshInstance3D", true, false):
		var model: Dictionary = models.get_or_add(node.get_meta("model"), {"count": 0, "nodes": 0, "buffers": []})
		model.count += node.multimesh.instance_count
		model.nodes += 1
		if with_transforms:
			model.buffers.append([_list(node.global_position), node.multimesh.buffer])
	return models


func _mesh(node: MeshInstance3D) -> Dictionary:
	var format: int = node.mesh.surface_get_format(0)
	return {
		"name": node.name,
		"range": [node.visibility_range_begin, node.visibility_range_end],
		"is_compressed": format & Mesh.ARRAY_FLAG_COMPRESS_ATTRIBUTES != 0,
		"material": node.material_override.get_class() if node.material_override else "",
	}


func _line(path: Path3D) -> Dictionary:
	return {"title": path.get_meta("title"), "start": _list(path.curve.get_point_position(0))}


func _photograph(view: Dictionary) -> void:
	var camera := Camera3D.new()
	root.add_child(camera)
	camera.keep_aspect = Camera3D.KEEP_WIDTH
	camera.fov = view.fov
	camera.near = 0.2
	camera.look_at_from_position(_vector(view.eye), _vector(view.target))
	camera.make_current()
	if view.get("torch"):
		var torch := OmniLight3D.new()
		torch.light_energy = view.torch
		torch.omni_range = 300
		torch.omni_attenuation = 2
		camera.add_child(torch)
	root.msaa_3d = Viewport.MSAA_4X
	RenderingServer.render_loop_enabled = true
	for frame in 3:
		await RenderingServer.frame_post_draw
	root.get_texture().get_image().save_png(view.file)
	camera.queue_free()
