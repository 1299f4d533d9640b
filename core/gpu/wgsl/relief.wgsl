// The twin of core/field/relief.py and gullies.py. A `ground` is a level, and its slope east and north.

fn fold_octaves(place: vec2<i32>) -> vec3<i32> {
    var ground = vec3(0);
    let plain = ONE - abs(world.ridges);
    for (var row = 0; row < rows_in(world.octaves); row++) {
        let cos = short_entry(world.octaves, row, SLOPE_COS);
        let sin = short_entry(world.octaves, row, SLOPE_SIN);
        let noise = noise_2d(place, world.octaves, row);
        let size = hypot(noise.x, CREASE);
        let folded = mul(plain, noise.x) + mul(world.ridges, THREE_QUARTERS - 2 * size);
        let steep = clamp(mul(ground.y, ground.y) + mul(ground.z, ground.z), 0, 8 * ONE);
        let weight = div(ONE, ONE + mul(world.damping, steep));
        let rate = mul(weight, plain - 2 * mul(world.ridges, div(noise.x, size)));
        ground = vec3(
            ground.x + mul(mul(short_entry(world.octaves, row, AMPLITUDE), weight), folded),
            clamp(ground.y + mul(rate, mul(noise.y, cos) - mul(noise.z, sin)), -4 * ONE, 4 * ONE),
            clamp(ground.z + mul(rate, mul(noise.y, sin) + mul(noise.z, cos)), -4 * ONE, 4 * ONE),
        );
    }
    return ground;
}

fn dome(place: vec2<i32>) -> vec3<i32> {
    let radius = world.island_radius >> 1u;
    let rate = div(clamp(world.relief >> 4u, 0, radius), radius);
    let x = div(clamp(place.x, -radius, radius), radius);
    let y = div(clamp(place.y, -radius, radius), radius);
    let inside = clamp(ONE - mul(x, x) - mul(y, y), 0, ONE);
    return vec3(mul(inside, inside) >> 1u, -2 * mul(mul(inside, x), rate), -2 * mul(mul(inside, y), rate));
}

fn above(value: i32, knee: i32) -> vec2<i32> {
    let size = hypot(value, knee);
    return vec2((value + size) >> 1u, (ONE + div(value, size)) >> 1u);
}

fn level_off(ground: vec3<i32>) -> vec3<i32> {
    var value = ONE / 2 + mul(ground.x, THREE_QUARTERS);
    var rate = THREE_QUARTERS;
    if world.floor > 0 {
        let stretch = div(ONE, ONE - world.floor);
        let over = above(value - world.floor, world.floor / 4 + ONE / 64);
        value = mul(over.x, stretch);
        rate = mul(mul(rate, over.y), stretch);
    }
    if world.ceiling < ONE {
        let excess = above(value - world.ceiling, ONE / 48);
        value -= mul(excess.x, ONE - ONE / 16);
        rate = mul(rate, ONE - mul(excess.y, ONE - ONE / 16));
    }
    return vec3(clamp(value, LOWEST, HIGHEST), mul(ground.y, rate), mul(ground.z, rate));
}

fn wave(turns: i32) -> i32 { return 2 * ease(abs((turns & (ONE - 1)) * 2 - ONE)) - ONE; }

fn stripe(hashed: i32, turns: i32, weight: i32) -> vec2<i32> {
    let phase = turns + (hashed >> 10u);
    return vec2(mul(weight, wave(phase)), mul(weight, wave(phase - ONE / 4)));
}

fn sum_stripes(cell: NoiseCell, side_u: i32, side_v: i32) -> vec2<i32> {
    let s = ease(cell.u);
    let t = ease(cell.v);
    let both = mul(s, t);
    let turns = mul(cell.u, side_u) + mul(cell.v, side_v);
    return stripe(cell.hashes.x, turns, ONE - s - t + both) + stripe(cell.hashes.y, turns - side_u, s - both)
        + stripe(cell.hashes.z, turns - side_v, t - both) + stripe(cell.hashes.w, turns - side_u - side_v, both);
}

fn gullies(place: vec2<i32>, ground: vec3<i32>) -> i32 {
    let table = world.gully_octaves;
    var slope = ground.yz;
    var last = clamp(3 * ground.x - ONE / 2, -ONE, ONE);
    var mask = ease(clamp(3 * hypot(slope.x, slope.y), 0, ONE));
    var cut = 0;
    for (var row = 0; row < rows_in(table); row++) {
        let rate = hypot(short_entry(table, row, COS), short_entry(table, row, SIN));
        let cos = div(short_entry(table, row, COS), rate);
        let sin = div(short_entry(table, row, SIN), rate);
        let flank = 3 * hypot(short_entry(table, row, SLOPE_COS), short_entry(table, row, SLOPE_SIN));
        let steepness = hypot(slope.x, slope.y) + TINY;
        let east = div(-slope.y, steepness);
        let north = div(slope.x, steepness);
        let cell = corner_hashes(place, table, row);
        let sum = sum_stripes(cell, mul(east, cos) + mul(north, sin), mul(north, cos) - mul(east, sin));
        let gain = div(ONE, clamp(hypot(sum.x, sum.y), ONE / 2, 2 * ONE));
        let fall = mul(sum.y, gain);
        last += mul(mask, mul(sum.x, gain) - last);
        cut += mul(short_entry(table, row, AMPLITUDE), last);
        let tilt = mul(mul(flank, mask), clamp(fall + (fall >> 1u), -ONE, ONE));
        let rest = ONE - clamp(mask, 0, ONE);
        mask = mul((ONE - mul(rest, rest) + mask) >> 1u, ease(clamp(abs(2 * fall), 0, ONE)));
        slope = clamp(slope - vec2(mul(tilt, east), mul(tilt, north)), vec2(-8 * ONE), vec2(8 * ONE));
    }
    return cut;
}

// The height, and about how steep the landform is.
fn relief_height(place: vec2<i32>) -> vec2<i32> {
    var bent = place;
    if world.warp != 0 {
        bent += vec2(mul(fractal_2d(world.warp_x, place), world.warp), mul(fractal_2d(world.warp_y, place), world.warp));
    }
    var ground = vec3(0);
    if world.relief != 0 {
        ground = fold_octaves(bent);
        if world.island_radius != 0 { ground += dome(bent); }
        ground = level_off(ground);
    }
    let steepness = clamp(hypot(ground.y, ground.z), 0, 2 * ONE);
    var height = world.base + mul(ground.x, world.relief);
    if world.gullies != 0 { height += mul(gullies(bent, ground), world.gullies); }
    if world.terraces != 0 {
        let within = div(modulo(height, world.terrace_height), world.terrace_height);
        let shift = mul(ease(clamp(3 * within - ONE - ONE / 2, 0, ONE)) - within, THREE_QUARTERS);
        height += mul(mul(mul(shift, world.terraces), clamp(6 * steepness, 0, ONE)), world.terrace_height);
    }
    if world.island_radius != 0 {
        let radius = world.island_radius;
        let away = div(hypot(clamp(bent.x, -radius, radius), clamp(bent.y, -radius, radius)), radius);
        height += mul(ease(clamp(2 * away - ONE, 0, ONE)), world.sea_floor - height);
    }
    return vec2(height, steepness);
}
