// The twin of core/field/relief.py and gullies.py. A `ground` is a level, and its slope east and north.

fn fold_octaves(place: vec2<i32>) -> vec3<i32> {
    var ground = vec3(0);
    let plain = ONE - abs(world.ridges);
    for (var row = 0; row < rows_in(world.octaves); row++) {
        let cos = short_entry(world.octaves, row, SLOPE_COS);
        let sin = short_entry(world.octaves, row, SLOPE_SIN);
        let noise = noise_2d(place, world.octaves, row);
        let size = hypot(noise.x, CREASE);
        let folded = mul_q24(plain, noise.x) + mul_q24(world.ridges, THREE_QUARTERS - 2 * size);
        let steep = clamp(mul_q24(ground.y, ground.y) + mul_q24(ground.z, ground.z), 0, 8 * ONE);
        let weight = div_q24(ONE, ONE + mul_q24(world.damping, steep));
        let rate = mul_q24(weight, plain - 2 * mul_q24(world.ridges, div_q24(noise.x, size)));
        ground = vec3(
            ground.x + mul_q24(mul_q24(short_entry(world.octaves, row, AMPLITUDE), weight), folded),
            clamp(ground.y + mul_q24(rate, mul_q24(noise.y, cos) - mul_q24(noise.z, sin)), -4 * ONE, 4 * ONE),
            clamp(ground.z + mul_q24(rate, mul_q24(noise.y, sin) + mul_q24(noise.z, cos)), -4 * ONE, 4 * ONE),
        );
    }
    return ground;
}

fn dome(place: vec2<i32>) -> vec3<i32> {
    let radius = world.island_radius >> 1u;
    let rate = div_q24(clamp(world.relief >> 4u, 0, radius), radius);
    let x = div_q24(clamp(place.x, -radius, radius), radius);
    let y = div_q24(clamp(place.y, -radius, radius), radius);
    let inside = clamp(ONE - mul_q24(x, x) - mul_q24(y, y), 0, ONE);
    return vec3(mul_q24(inside, inside) >> 1u, -2 * mul_q24(mul_q24(inside, x), rate), -2 * mul_q24(mul_q24(inside, y), rate));
}

fn above(value: i32, knee: i32) -> vec2<i32> {
    let size = hypot(value, knee);
    return vec2((value + size) >> 1u, (ONE + div_q24(value, size)) >> 1u);
}

fn level_off(ground: vec3<i32>) -> vec3<i32> {
    var value = ONE / 2 + mul_q24(ground.x, THREE_QUARTERS);
    var rate = THREE_QUARTERS;
    if world.floor > 0 {
        let stretch = div_q24(ONE, ONE - world.floor);
        let over = above(value - world.floor, world.floor / 4 + ONE / 64);
        value = mul_q24(over.x, stretch);
        rate = mul_q24(mul_q24(rate, over.y), stretch);
    }
    if world.ceiling < ONE {
        let excess = above(value - world.ceiling, ONE / 48);
        value -= mul_q24(excess.x, ONE - ONE / 16);
        rate = mul_q24(rate, ONE - mul_q24(excess.y, ONE - ONE / 16));
    }
    return vec3(clamp(value, LOWEST, HIGHEST), mul_q24(ground.y, rate), mul_q24(ground.z, rate));
}

fn wave(turns: i32) -> i32 { return 2 * smoothstep_q24(abs((turns & (ONE - 1)) * 2 - ONE)) - ONE; }

fn stripe(hashed: i32, turns: i32, weight: i32) -> vec2<i32> {
    let phase = turns + (hashed >> 10u);
    return vec2(mul_q24(weight, wave(phase)), mul_q24(weight, wave(phase - ONE / 4)));
}

fn sum_stripes(cell: NoiseCell, side_u: i32, side_v: i32) -> vec2<i32> {
    let s = smoothstep_q24(cell.u);
    let t = smoothstep_q24(cell.v);
    let both = mul_q24(s, t);
    let turns = mul_q24(cell.u, side_u) + mul_q24(cell.v, side_v);
    return stripe(cell.hashes.x, turns, ONE - s - t + both) + stripe(cell.hashes.y, turns - side_u, s - both)
        + stripe(cell.hashes.z, turns - side_v, t - both) + stripe(cell.hashes.w, turns - side_u - side_v, both);
}

fn gullies(place: vec2<i32>, ground: vec3<i32>) -> i32 {
    let table = world.gully_octaves;
    var slope = ground.yz;
    var last = clamp(3 * ground.x - ONE / 2, -ONE, ONE);
    var mask = smoothstep_q24(clamp(3 * hypot(slope.x, slope.y), 0, ONE));
    var cut = 0;
    for (var row = 0; row < rows_in(table); row++) {
        let rate = hypot(short_entry(table, row, COS), short_entry(table, row, SIN));
        let cos = div_q24(short_entry(table, row, COS), rate);
        let sin = div_q24(short_entry(table, row, SIN), rate);
        let flank = 3 * hypot(short_entry(table, row, SLOPE_COS), short_entry(table, row, SLOPE_SIN));
        let steepness = hypot(slope.x, slope.y) + TINY;
        let east = div_q24(-slope.y, steepness);
        let north = div_q24(slope.x, steepness);
        let cell = corner_hashes(place, table, row);
        let sum = sum_stripes(cell, mul_q24(east, cos) + mul_q24(north, sin), mul_q24(north, cos) - mul_q24(east, sin));
        let gain = div_q24(ONE, clamp(hypot(sum.x, sum.y), ONE / 2, 2 * ONE));
        let fall = mul_q24(sum.y, gain);
        last += mul_q24(mask, mul_q24(sum.x, gain) - last);
        cut += mul_q24(short_entry(table, row, AMPLITUDE), last);
        let tilt = mul_q24(mul_q24(flank, mask), clamp(fall + (fall >> 1u), -ONE, ONE));
        let rest = ONE - clamp(mask, 0, ONE);
        mask = mul_q24((ONE - mul_q24(rest, rest) + mask) >> 1u, smoothstep_q24(clamp(abs(2 * fall), 0, ONE)));
        slope = clamp(slope - vec2(mul_q24(tilt, east), mul_q24(tilt, north)), vec2(-8 * ONE), vec2(8 * ONE));
    }
    return cut;
}

// The height, and about how steep the landform is.
fn relief_height(place: vec2<i32>) -> vec2<i32> {
    var bent = place;
    if world.warp != 0 {
        bent += vec2(mul_q24(fractal_2d(world.warp_x, place), world.warp), mul_q24(fractal_2d(world.warp_y, place), world.warp));
    }
    var ground = vec3(0);
    if world.relief != 0 {
        ground = fold_octaves(bent);
        if world.island_radius != 0 { ground += dome(bent); }
        ground = level_off(ground);
    }
    let steepness = clamp(hypot(ground.y, ground.z), 0, 2 * ONE);
    var height = world.base + mul_q24(ground.x, world.relief);
    if world.gullies != 0 { height += mul_q24(gullies(bent, ground), world.gullies); }
    if world.terraces != 0 {
        let within = div_q24(modulo(height, world.terrace_height), world.terrace_height);
        let shift = mul_q24(smoothstep_q24(clamp(3 * within - ONE - ONE / 2, 0, ONE)) - within, THREE_QUARTERS);
        height += mul_q24(mul_q24(mul_q24(shift, world.terraces), clamp(6 * steepness, 0, ONE)), world.terrace_height);
    }
    if world.island_radius != 0 {
        let radius = world.island_radius;
        let away = div_q24(hypot(clamp(bent.x, -radius, radius), clamp(bent.y, -radius, radius)), radius);
        height += mul_q24(smoothstep_q24(clamp(2 * away - ONE, 0, ONE)), world.sea_floor - height);
    }
    return vec2(height, steepness);
}
