fn carve_caves(op: Step) {
    let params = CaveParams_at(op.params);
    if !in_band(-params.depth, 3 * params.radius + of_column(OVERHANG_RANGE)) { return; }
    let place = probe_place();
    let level = noise_3d(place, params.rate, params.rate * CAVE_SQUASH, params.seed + 1);
    let reach = 5 * params.radius / 2 + to_position(3);
    if mul_q24(abs(level), params.scale) >= reach * CAVE_SQUASH { return; }
    var noises = array<i32, 3>();
    for (var i = 0; i < 3; i++) {
        let rate = select(params.rate, params.grain, i == 2);
        noises[i] = noise_3d(place, rate, rate, params.seed + (FIRST_TUNNEL + i) * SEED_STEP);
    }
    let side = min(abs(noises[0]), abs(noises[1]));
    let away = mul_q24(hypot(mul_q24(level, ONE / CAVE_SQUASH), side - (side >> 2u)), params.scale);
    let radius = mul_q24(params.radius, ONE + clamp(abs(noises[0] + noises[1]), 0, ONE) / 2 + (noises[2] >> 2u));
    let inside = min(radius - away, field_to_position(over_height()) + params.depth - 2 * METRE);
    distance_here = max(distance_here, to_field(inside + 4 * min(inside + reach / 2, 0)));
}
