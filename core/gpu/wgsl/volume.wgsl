// The twin of core/field/volume.py and of Field.fill: one thread for each sample of each box.

fn in_band(ramp: i32, low: i32, high: i32) -> bool { return low < high && to_field(low) < ramp && ramp < to_field(high); }

fn outside_arch(noise: i32, over: i32, radius: i32, along: i32, across: i32, natural: i32) -> i32 {
    let rise = clamp(over, 0, 2 * radius);
    let ring = hypot(hypot(along - (along >> 2u), rise) - radius + (radius >> 3u), across - (across >> 2u));
    let thickness = (radius >> 3u) + (clamp(radius - over, 0, radius) >> 3u) + mul_q24(noise, radius >> 4u);
    return ring - thickness + mul_q24(ONE - natural, radius);
}

fn carve(place: vec3<i32>, over: i32, value: i32) -> i32 {
    let level = noise_3d(place, world.cave_flat, world.cave_flat * CAVE_SQUASH, world.seed + 1);
    let reach = 5 * world.cave_radius / 2 + to_position(3);
    if mul_q24(abs(level), world.cave_scale) >= reach * CAVE_SQUASH { return value; }
    var noises = vec3(0);
    for (var i = 0; i < 3; i++) {
        let rate = select(world.cave_flat, world.cave_grain, i == 2);
        noises[i] = noise_3d(place, rate, rate, world.seed + (FIRST_TUNNEL + i) * SEED_STEP);
    }
    let side = min(abs(noises.x), abs(noises.y));
    let away = mul_q24(hypot(mul_q24(level, ONE / CAVE_SQUASH), side - (side >> 2u)), world.cave_scale);
    let radius = mul_q24(world.cave_radius, ONE + clamp(abs(noises.x + noises.y), 0, ONE) / 2 + (noises.z >> 2u));
    let inside = min(radius - away, over + world.cave_depth - 2 * METRE);
    return max(value, to_field(inside + 4 * min(inside + reach / 2, 0)));
}

// Row r of the column is at `at + r * count`.
fn sample_landscape(at: i32, count: i32, z: i32) -> i32 {
    let ramp = z * VOXEL - columns[at + SURFACE_Z * count];
    if (world.overhangs | world.arches | world.cave_radius) == 0 { return ramp; }
    let place = vec3(columns[at + POS_X * count], columns[at + POS_Y * count], to_position(z));
    let over = field_to_position(ramp);
    let natural = columns[at + UNFLATTENED * count];
    let bulge = columns[at + OVERHANG_RANGE * count];
    let reach = mul_q24(bulge, natural);
    var value = ramp;
    if world.overhangs != 0 && in_band(ramp, -reach, reach) {
        let noise = noise_3d(place, world.overhang_flat, world.overhang_upright, world.seed);
        let within = div_q24(over, reach);
        value += to_field(mul_q24(mul_q24(noise, reach), clamp(ONE - mul_q24(within, within), 0, ONE)));
    }
    let radius = columns[at + ARCH_RADIUS * count];
    let foot = columns[at + ARCH_FOOT * count];
    if radius != 0 && natural != 0 && in_band(ramp, -radius >> 1u, foot + 2 * radius) {
        let noise = noise_3d(place, world.arch_grain, 2 * world.arch_grain, world.seed);
        let along = columns[at + ARCH_ALONG * count];
        let away = outside_arch(noise, over - foot, radius, along, columns[at + ARCH_ACROSS * count], natural);
        value = min(value, to_field(away));
    }
    if world.cave_radius > 0 && in_band(ramp, -world.cave_depth, 3 * world.cave_radius + bulge) {
        value = carve(place, over, value);
    }
    return value;
}

@compute @workgroup_size(WORKGROUP)
fn fill(@builtin(global_invocation_id) id: vec3<u32>) {
    let box = box_at(i32(id.y));
    let count = box.nx * box.ny;
    let i = i32(id.x);
    if i >= count * box.nz || box.uploaded != 0 { return; }
    let at = box.table + i / box.nz;
    let z = box.bottom + i % box.nz * box.stride;
    var value = sample_landscape(at, count, z);
    for (var listed = box.bricks; listed < box.erosion; listed += 4) {
        value = apply_brick(listed, vec3(columns[at + X * count], columns[at + Y * count], z), value);
    }
    samples[box.samples + i] = value - short_entry(world.scale, 0, 2);
}
