fn scaled_up(lattice: i32) -> Wide {
    return wide_add(wide_mul(wide(lattice), Scale_at(0).metres_per_voxel), Wide(1u << 19u, 0u));
}

fn to_position(lattice: i32) -> i32 { return wide_shift(scaled_up(lattice), 20u); }

// From field units, which are 1/1024 of the lattice's.
fn field_to_position(value: i32) -> i32 { return wide_shift(scaled_up(value), 30u); }

fn scaled_down(position: i32) -> Wide { return wide_mul(wide(position), Scale_at(0).voxels_per_metre); }

fn to_field(position: i32) -> i32 { return wide_shift(scaled_down(position), 28u); }
