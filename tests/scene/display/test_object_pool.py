from karst.core.chunks.mesh_buffers import buffers_of
from karst.core.chunks.style import VertexStyle
from karst.scene.display.object_pool import ObjectPool


def test_few_batches_of_a_new_blend_change_a_material(bpy, terrain):
    """Each that does has Blender rebuild its depsgraph."""
    meshes = terrain.world.mesh_region((0, 0, -8), (8, 8, 8))
    buffers = buffers_of(meshes[:1], terrain.world.landscape, VertexStyle())
    pool = ObjectPool(lambda: terrain.object)
    pool.attach(set())
    materials = [bpy.data.materials.new(name) for name in ("Meadow", "Shore")]

    def take(layer):
        return pool.take(buffers._replace(blends=[(layer,)]), [materials[layer]], smooth=True, tinted=False)

    def assigned():
        return [slot.obj.data.materials[0] for slot in pool.slots]

    for slot in [take(0) for _ in range(60)]:
        pool.retire(slot)
    changes = 0
    for layer in [1, 1, 0] * 20:
        before = assigned()
        assert take(layer).obj.data.materials[0] == materials[layer]
        changes += assigned() != before
    assert 1 <= changes <= 8
