fn find_overhang_ranges(op: Step) {
    column[OVERHANG_RANGE] = mul_q24(clamp(4 * column[STEEPNESS] - ONE, 0, 3 * ONE), OverhangParams_at(op.params).reach);
}

fn add_overhangs(op: Step) {
    let reach = mul_q24(of_column(OVERHANG_RANGE), of_column(UNFLATTENED));
    if !in_band(-reach, reach) { return; }
    let params = OverhangParams_at(op.params);
    let noise = noise_3d(probe_place(), params.level_rate, params.upright_rate, params.seed);
    let within = div_q24(field_to_position(over_height()), reach);
    distance_here += to_field(mul_q24(mul_q24(noise, reach), clamp(ONE - mul_q24(within, within), 0, ONE)));
}
