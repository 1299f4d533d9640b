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
    return vec2(rise, slope);
}

fn dune(turns: i32) -> i32 {
    let within = turns & (ONE - 1);
    let windward = div_q24(clamp(within, 0, WINDWARD), WINDWARD);
    let lee = div_q24(clamp(within - WINDWARD, 0, ONE), ONE - WINDWARD);
    return ((3 * smoothstep_q24(windward) + mul_q24(windward, windward)) >> 2u) - lee;
}

fn dune_pattern(params: LandformParams, place: vec2<i32>, bends: vec2<i32>, swell: i32) -> vec2<i32> {
    let along = wide_shift(product(place.x, params.waves), u32(RADIUS_BITS - 12));
    let across = wide_shift(product(place.y, params.waves), u32(RADIUS_BITS - 10));
    let share = noise_share(swell);
    let first = mul_q24(dune(along + 2 * mul_q24(bends.x, params.roughness)), (ONE + 3 * share) >> 2u);
    let crossing = mul_q24(dune(along + across + 2 * mul_q24(bends.y, params.roughness)), ONE - share);
    return vec2(max(first, crossing), ONE);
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
