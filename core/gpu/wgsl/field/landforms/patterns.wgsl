// Each pattern gives the rise and its slope.

fn along_profile(profile: i32, at: i32, away: i32) -> vec2<i32> {
    let place = away * PROFILE_STEPS + ONE / 2;
    let row = place >> 24u;
    let taps = vec3(entry(profile, row, at), entry(profile, row + 1, at), entry(profile, row + 2, at));
    return quadratic_with_slope(taps, place & (ONE - 1)) * vec2(1, PROFILE_STEPS);
}

fn noise_share(noise: i32) -> i32 { return (ONE + div_q24(noise, hypot(noise, ONE / 3))) >> 1u; }

fn profile_pattern(params: LandformParams, place: vec2<i32>, outward: vec2<i32>, away: i32, dips: i32) -> vec2<i32> {
    let profile = along_profile(params.profile, RISE, away);
    let slope = clamp(profile.y, -STEEPEST_PROFILE, STEEPEST_PROFILE);
    let depth = mul_q24(along_profile(params.profile, GULLY_DEPTH, away).x, params.roughness);
    let cut = cut_gullies(params.gullies, place, vec2(mul_q24(outward.x, slope), mul_q24(outward.y, slope)), 0);
    var rise = profile.x + mul_q24(cut, depth);
    if rows_in(params.dips) > 0 { rise -= mul_q24(rise, mul_q24(smoothstep_q24(noise_share(dips)), params.dip_depth)); }
    return vec2(rise, profile.y);
}

fn dune(turns: i32, brink: i32) -> i32 {
    let within = turns & (ONE - 1);
    let windward = div_q24(clamp(within, 0, WINDWARD), WINDWARD);
    let lee = div_q24(clamp(within - WINDWARD, 0, ONE), ONE - WINDWARD);
    let rounded = smoothstep_q24(windward);
    let steepening = mul_q24(windward, windward);
    return ((3 * rounded + steepening) >> 2u) + mul_q24((steepening - rounded) >> 1u, brink) - lee;
}

fn dune_pattern(params: LandformParams, place: vec2<i32>, bends: vec2<i32>, swell: i32) -> vec2<i32> {
    let along = wide_shift(product(place.x, params.waves), u32(RADIUS_BITS - 12));
    let across = wide_shift(product(place.y, params.waves), u32(RADIUS_BITS - 10));
    let share = noise_share(swell);
    let first = mul_q24(dune(along + 2 * mul_q24(bends.x, params.roughness), params.brink), (ONE + 3 * share) >> 2u);
    let crossing = mul_q24(dune(along + across + 2 * mul_q24(bends.y, params.roughness), params.brink), ONE - share);
    return vec2(max(first, crossing), ONE);
}

fn in_cell(profile: i32, hashed: i32, u: i32, v: i32) -> vec2<i32> {
    let luck = scramble(hashed + 1);
    let size = i32(u32(luck) >> 8u);
    let radius = 2 * ONE / 5 + mul_q24(size, ONE / 3);
    let away = hypot(u - (hashed >> 9u), v - ((hashed << 12u) >> 9u));
    if away >= radius || (luck & 255) < EMPTY_CELLS { return vec2(0); }
    let form = along_profile(profile, RISE, div_q24(away, radius));
    let height = ONE / 3 + mul_q24(size, ONE / 3) + mul_q24((luck << 16u) & (ONE - 1), ONE / 3);
    return vec2(mul_q24(form.x, height), mul_q24(form.y, div_q24(height, radius)));
}

fn cell_pattern(params: LandformParams, place: vec2<i32>) -> vec2<i32> {
    let cell = corner_hashes(place, params.dips, 0);
    var rise = 0;
    var slope = 0;
    for (var corner = 0; corner < 4; corner++) {
        let form = in_cell(params.profile, cell.hashes[corner], cell.u - (corner & 1) * ONE, cell.v - (corner >> 1u) * ONE);
        let lead = select(0, clamp(ONE / 2 + 8 * (abs(form.x) - abs(rise)), 0, ONE), form.x != 0);
        slope += mul_q24(lead, form.y - slope);
        rise = select(rise, form.x, abs(form.x) > abs(rise));
    }
    return vec2(rise, slope);
}

fn stamp_pattern(params: LandformParams, address: i32, place: vec2<i32>) -> vec2<i32> {
    let size = vec2(params.image_columns, params.image_rows);
    let middle = (size - 1) << vec2(u32(CELL_BITS - 1));
    let offset = vec2(mul_q24(place.x, params.image_rate), -mul_q24(place.y, params.image_rate));
    let level = sample_grid(address, size, middle + offset);
    let slope = wide_shift(wide_mul(wide(hypot(level.y, level.z)), params.image_gain), 18u);
    return vec2(wide_shift(wide_mul(wide(level.x), params.image_gain), 24u), clamp(slope, 0, STEEPEST_PROFILE));
}

fn terraced(height: i32, step_height: i32) -> i32 {
    let within = div_q24(modulo(height, step_height), step_height);
    let riser = smoothstep_q24(clamp(4 * within - 3 * ONE / 2, 0, ONE));
    return height + mul_q24(mul_q24(riser - within, 7 * ONE / 8), step_height);
}
