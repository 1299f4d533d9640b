// The cell along one axis, or -1 outside the grid, and the place within it in 12 bits.
fn grid_place(position: i32, low: i32, shift: i32, count: i32) -> vec2<i32> {
    let cell = (position >> u32(shift)) - low;
    let within = wide_shift(product(position, 4096), u32(shift)) & 4095;
    return vec2(select(-1, cell, cell >= 0 && cell < count - 1), within);
}

fn grid_mix(a: i32, b: i32, t: i32) -> i32 { return a + wide_shift(product(b - a, t), 12u); }

fn bilinear(at: i32, ny: i32, u: i32, v: i32) -> i32 {
    return grid_mix(grid_mix(pool[at], pool[at + 1], v), grid_mix(pool[at + ny], pool[at + ny + 1], v), u);
}

fn shape_heights(op: Step) {
    let params = GridParams_at(op.params);
    let x = grid_place(column[POS_X], params.low_x, params.shift, params.nx);
    let y = grid_place(column[POS_Y], params.low_y, params.shift, params.ny);
    if x.x < 0 || y.x < 0 { return; }
    let at = op.data + x.x * params.ny + y.x;
    let plane = params.nx * params.ny;
    let rise = bilinear(at + LEVEL * plane, params.ny, x.y, y.y) - column[HEIGHT];
    let weight = bilinear(at + WEIGHT * plane, params.ny, x.y, y.y);
    if params.effect != SET && (rise > 0) != (params.effect == RAISE) { return; }
    let calm = select((weight * min(abs(rise), 4 * HEIGHT_METRE)) >> 16u, weight, params.effect == SET);
    column[HEIGHT] += wide_shift(product(rise, weight), 12u);
    column[UNFLATTENED] = wide_shift(product(column[UNFLATTENED], FULL - calm), 12u);
}

fn upright(address: i32, at: i32, w: i32) -> i32 {
    let low = pool_short(address, at);
    let high = pool_short(address, at + 1);
    return select(grid_mix(low, high, w), FAR, low == FAR || high == FAR);
}

fn shape_distances(op: Step) {
    let params = GridParams_at(op.params);
    let place = probe_place();
    let x = grid_place(place.x, params.low_x, params.shift, params.nx);
    let y = grid_place(place.y, params.low_y, params.shift, params.ny);
    let z = grid_place(place.z, params.low_z, params.shift, params.nz);
    if x.x < 0 || y.x < 0 || z.x < 0 { return; }
    let at = (x.x * params.ny + y.x) * params.nz + z.x + params.nz * vec4(0, 1, params.ny, params.ny + 1);
    let corners = vec4(
        upright(op.data, at.x, z.y), upright(op.data, at.y, z.y), upright(op.data, at.z, z.y), upright(op.data, at.w, z.y)
    );
    if any(corners == vec4(FAR)) { return; }
    let stored = grid_mix(grid_mix(corners.x, corners.y, y.y), grid_mix(corners.z, corners.w, y.y), x.y);
    let scaled = scaled_down(wide_shift(product(stored, 1i << u32(params.shift)), 8u));
    if wide_shift(scaled, 59u) > 0 { return; }  // farther than any ground is
    let side = select(-1, 1, params.effect == JOIN);
    let ground = side * distance_here;
    let shape = wide_shift(scaled, 28u);
    let soft = max(to_field(params.blend), 1);
    let overlap = soft - i32(min(u32(max(ground, shape) - min(ground, shape)), u32(soft)));
    distance_here = side * (min(ground, shape) - wide_div(product(overlap, overlap), 4 * soft));
}
