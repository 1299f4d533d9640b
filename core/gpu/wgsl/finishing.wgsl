// The twin of core/meshing/finishing.py, make_room, core/field/biomes.py and the reading of paint.
//
// The output holds every vertex's steps, then their normals, then the rows of their climate.

fn push_at(mask: i32, place: vec3<i32>) -> vec3<i32> {
    let side = vec3<i32>(place == vec3(batch.cells)) - vec3<i32>(place == vec3(0));
    var coarse = 0;
    for (var octant = 0; octant < 8; octant++) {
        let way = vec3((octant & 1) * 2 - 1, (octant & 2) - 1, ((octant >> 1u) & 2) - 1);
        let neighbour = select(vec3(0), side, side == way) + 1;
        coarse |= (1 - ((mask >> u32(neighbour.x * 9 + neighbour.y * 3 + neighbour.z)) & 1)) << u32(octant);
    }
    var joined = 1i << (u32(side.x < 0) + 2u * u32(side.y < 0) + 4u * u32(side.z < 0));
    for (var turn = 0; turn < 5; turn++) {
        let along_x = ((joined & 0x55) << 1u) | ((joined & 0xAA) >> 1u);
        let along_y = ((joined & 0x33) << 2u) | ((joined & 0xCC) >> 2u);
        joined |= (along_x | along_y | (joined << 4u) | (joined >> 4u)) & coarse;
    }
    return sign(2 * countOneBits(vec3(joined) & vec3(0xAA, 0xCC, 0xF0)) - countOneBits(joined));
}

fn make_room(mask: i32, steps: vec3<i32>, normal: vec3<i32>) -> vec3<i32> {
    let near = steps >> vec3(10u);
    if all(near > vec3(0)) && all(near < vec3(batch.cells - 1)) { return steps; }
    let t = (steps.x | steps.y | steps.z) & (CELL_STEPS - 1);
    let push = (push_at(mask, near) * (CELL_STEPS - t) + push_at(mask, (steps + 1023) >> vec3(10u)) * t) << vec3(14u);
    if all(push == vec3(0)) { return steps; }
    let off_surface = mul_q24(push.x, normal.x) + mul_q24(push.y, normal.y) + mul_q24(push.z, normal.z);
    let along = push - vec3(mul_q24(off_surface, normal.x), mul_q24(off_surface, normal.y), mul_q24(off_surface, normal.z));
    let halves = ((along >> vec3(8u)) * (TRANSITION_STEPS / 2) + 32768) >> vec3(16u);
    return steps + 2 * halves + vec3(1, 0, 0);
}

fn normal_on(box: Box, near: vec3<i32>, far: vec3<i32>, t: i32, level: u32) -> vec3<i32> {
    var gradient = vec3(0);
    for (var axis = 0; axis < 3; axis++) {
        let here = (sample_at(box, near + unit(axis)) - sample_at(box, near - unit(axis))) >> level;
        let there = (sample_at(box, far + unit(axis)) - sample_at(box, far - unit(axis))) >> level;
        gradient[axis] = clamp(here, -STEEPEST, STEEPEST) * (EDGE_STEPS - t) + clamp(there, -STEEPEST, STEEPEST) * t;
    }
    if all(gradient == vec3(0)) { gradient = (far - near) * select(-1, 1, sample_at(box, near) < 0); }
    if all(abs(gradient) < vec3(FAINT_GRADIENT)) { gradient <<= vec3(12u); }
    let size = hypot(hypot(gradient.x, gradient.y), gradient.z);
    return vec3(div_q24(gradient.x, size), div_q24(gradient.y, size), div_q24(gradient.z, size));
}

fn narrowed(weight: i32, value: i32, edge: i32) -> i32 {
    let past = (value - entry(world.edges, edge, ZERO)) * entry(world.edges, edge, SIGN);
    let share = (clamp(past, 0, entry(world.edges, edge, WIDTH)) * entry(world.edges, edge, RATE)) >> 6u;
    return mul_q24(weight, smoothstep_q24(clamp(share, 0, ONE)));
}

fn put_float(at: i32, value: i32, one: i32) { output[at] = bitcast<i32>(f32(value) * (1.0 / f32(one))); }

fn weigh_biomes(box: Box, vertex: i32, site: vec4<i32>, upright: i32) {
    var erosion = vec2(0);
    for (var listed = box.erosion; listed < box.lists_end; listed++) {
        let channel = batch.tail[listed];
        let kind = channel % KINDS_PER_SHEET - FLOW;
        erosion[kind] = max(erosion[kind], tile_value(channel, site.xy) * (SHARE / FULL_PAINT));
    }
    let moisture = clamp(world.wetness + mul_q24(fractal_2d(world.moisture_octaves, site.xy), MOISTURE_SWING), 0, SHARE);
    let warmth = world.warmth + mul_q24(fractal_2d(world.temperature_octaves, site.xy), TEMPERATURE_SWING);
    let temperature = clamp(warmth - mul_q24(site.z, world.lapse), 0, SHARE);
    var quantities = array(upright, site.z, moisture, temperature, erosion.x, erosion.y);
    var claims = vec4(ONE);
    for (var edge = 1; edge < rows_in(world.edges); edge++) {
        let biome = entry(world.edges, edge, BIOME);
        claims[biome] = narrowed(claims[biome], quantities[entry(world.edges, edge, QUANTITY)], edge);
    }
    let exposed = narrowed(ONE, site.w, 0);
    let snow = mul_q24(exposed, claims[SNOW]);
    let soil = mul_q24(exposed - snow, ONE - claims[ROCK]);
    let sand = mul_q24(soil, claims[SAND]);
    let grass = mul_q24(soil - sand, claims[GRASS]);
    let at = 6 * batch.vertices + vertex;
    put_float(at + GRASS * batch.vertices, grass, ONE);
    put_float(at + ROCK * batch.vertices, ONE - grass - sand - snow, ONE);
    put_float(at + SAND * batch.vertices, sand, ONE);
    put_float(at + SNOW * batch.vertices, snow, ONE);
    put_float(at + MOISTURE * batch.vertices, moisture, SHARE);
    put_float(at + TEMPERATURE * batch.vertices, temperature, SHARE);
}

@compute @workgroup_size(WORKGROUP)
fn finish(@builtin(global_invocation_id) id: vec3<u32>) {
    let box = box_at(i32(id.y));
    if i32(id.x) >= box.vertices { return; }
    let vertex = box.first_vertex + i32(id.x);
    let fine = u32(box.face >= 0);
    let level = u32(box.level);
    var steps = vec3(output[3 * vertex], output[3 * vertex + 1], output[3 * vertex + 2]);
    let local = (steps - vec3<i32>(vec3(box.face) == vec3(1, 3, 5)) * batch.cells * CELL_STEPS) << vec3(fine);
    let near = local >> vec3(10u);
    let far = (local + 1023) >> vec3(10u);
    let t = ((local.x | local.y | local.z) & (CELL_STEPS - 1)) >> 2u;
    let normal = normal_on(box, near, far, t, level - fine);

    let soils = box.table + SOIL_TOP * box.nx * box.ny + box.ny + 1;
    let soil = columns[soils + near.x * box.ny + near.y];
    let top = soil + wide_shift(product(columns[soils + far.x * box.ny + far.y] - soil, t), 8u);
    let depth = top - box.z * VOXEL - (steps.z << level) - (8i << (level - fine));
    if box.face < 0 && box.mask != 0 { steps = make_room(box.mask, steps, normal); }
    put_steps(vertex, steps);

    var site = vec4(box.x, box.y, box.z, field_to_position(depth));
    for (var axis = 0; axis < 3; axis++) {
        let along = steps[axis] << level;
        site[axis] = to_position(site[axis] + (along >> 10u)) + field_to_position(along & (CELL_STEPS - 1));
        put_float(3 * (batch.vertices + vertex) + axis, normal[axis], ONE);
    }
    for (var row = 0; batch.surface != 0 && row < 4; row++) { output[batch.surface + row * batch.vertices + vertex] = site[row]; }
    weigh_biomes(box, vertex, site, normal.z >> 4u);
}

// One thread for each vertex of a chunk, for each channel of paint that shows on it.
@compute @workgroup_size(WORKGROUP)
fn read_paint(@builtin(global_invocation_id) id: vec3<u32>) {
    let cover = cover_at(i32(id.y));
    if i32(id.x) >= cover.vertices { return; }
    let at = batch.surface + cover.first_vertex + i32(id.x);
    let site = vec3(output[at], output[at + batch.vertices], output[at + 2 * batch.vertices]);
    if cover.brick_rate == 0 {
        output[cover.values + i32(id.x)] = tile_value(cover.channel, site.xy);
    } else {
        output[cover.values + i32(id.x)] = brick_value(cover.channel, site, wide(cover.brick_rate), 28u, false);
    }
}
