// A `ground` is a level, and its slope east and north.

fn fold_octaves(params: FractalParams, place: vec2<i32>) -> vec3<i32> {
    var ground = vec3(0);
    let plain = ONE - abs(params.ridges);
    for (var row = 0; row < rows_in(params.octaves); row++) {
        let cos = entry(params.octaves, row, SLOPE_COS);
        let sin = entry(params.octaves, row, SLOPE_SIN);
        let noise = noise_2d(place, params.octaves, row);
        let size = hypot(noise.x, CREASE);
        let folded = mul_q24(plain, noise.x) + mul_q24(params.ridges, THREE_QUARTERS - 2 * size);
        let steep = clamp(mul_q24(ground.y, ground.y) + mul_q24(ground.z, ground.z), 0, 8 * ONE);
        let weight = div_q24(ONE, ONE + mul_q24(params.damping, steep));
        let rate = mul_q24(weight, plain - 2 * mul_q24(params.ridges, div_q24(noise.x, size)));
        ground = vec3(
            ground.x + mul_q24(mul_q24(entry(params.octaves, row, AMPLITUDE), weight), folded),
            clamp(ground.y + mul_q24(rate, mul_q24(noise.y, cos) - mul_q24(noise.z, sin)), -4 * ONE, 4 * ONE),
            clamp(ground.z + mul_q24(rate, mul_q24(noise.y, sin) + mul_q24(noise.z, cos)), -4 * ONE, 4 * ONE),
        );
    }
    return ground;
}

fn dome(params: FractalParams, place: vec2<i32>) -> vec3<i32> {
    let radius = params.island_radius >> 1u;
    let rate = div_q24(clamp(params.relief >> 4u, 0, radius), radius);
    let x = div_q24(clamp(place.x, -radius, radius), radius);
    let y = div_q24(clamp(place.y, -radius, radius), radius);
    let inside = clamp(ONE - mul_q24(x, x) - mul_q24(y, y), 0, ONE);
    return vec3(mul_q24(inside, inside) >> 1u, -2 * mul_q24(mul_q24(inside, x), rate), -2 * mul_q24(mul_q24(inside, y), rate));
}

fn above(value: i32, knee: i32) -> vec2<i32> {
    let size = hypot(value, knee);
    return vec2((value + size) >> 1u, (ONE + div_q24(value, size)) >> 1u);
}

fn level_off(params: FractalParams, ground: vec3<i32>) -> vec3<i32> {
    var value = ONE / 2 + mul_q24(ground.x, THREE_QUARTERS);
    var rate = THREE_QUARTERS;
    if params.floor > 0 {
        let stretch = div_q24(ONE, ONE - params.floor);
        let over = above(value - params.floor, params.floor / 4 + ONE / 64);
        value = mul_q24(over.x, stretch);
        rate = mul_q24(mul_q24(rate, over.y), stretch);
    }
    if params.ceiling < ONE {
        let excess = above(value - params.ceiling, ONE / 48);
        value -= mul_q24(excess.x, ONE - ONE / 16);
        rate = mul_q24(rate, ONE - mul_q24(excess.y, ONE - ONE / 16));
    }
    return vec3(clamp(value, LOWEST, HIGHEST), mul_q24(ground.y, rate), mul_q24(ground.z, rate));
}

fn fractal_heights(op: Step) {
    let params = FractalParams_at(op.params);
    let place = column_place();
    var bent = place;
    if params.warp != 0 {
        bent += vec2(mul_q24(fractal_2d(params.warp_x, place), params.warp), mul_q24(fractal_2d(params.warp_y, place), params.warp));
    }
    var ground = vec3(0);
    if params.relief != 0 {
        ground = fold_octaves(params, bent);
        if params.island_radius != 0 { ground += dome(params, bent); }
        ground = level_off(params, ground);
    }
    let steepness = clamp(hypot(ground.y, ground.z), 0, 2 * ONE);
    var height = params.base + mul_q24(ground.x, params.relief);
    if params.gullies != 0 {
        let tendency = clamp(3 * ground.x - ONE / 2, -ONE, ONE);
        height += mul_q24(cut_gullies(params.gully_octaves, bent, ground.yz, tendency), params.gullies);
    }
    if params.terraces != 0 {
        let within = div_q24(modulo(height, params.terrace_height), params.terrace_height);
        let shift = mul_q24(smoothstep_q24(clamp(3 * within - ONE - ONE / 2, 0, ONE)) - within, THREE_QUARTERS);
        height += mul_q24(mul_q24(mul_q24(shift, params.terraces), clamp(6 * steepness, 0, ONE)), params.terrace_height);
    }
    if params.island_radius != 0 {
        let radius = params.island_radius;
        let away = div_q24(hypot(clamp(bent.x, -radius, radius), clamp(bent.y, -radius, radius)), radius);
        height += mul_q24(smoothstep_q24(clamp(2 * away - ONE, 0, ONE)), params.sea_floor - height);
    }
    column[HEIGHT] = height;
    column[STEEPNESS] = steepness;
    column[SLOPE] = steepness;
    column[UNFLATTENED] = ONE;
}
