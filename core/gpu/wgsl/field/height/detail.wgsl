fn add_detail(op: Step) {
    let params = DetailParams_at(op.params);
    let bump = mul_q24(fractal_2d(params.octaves, column_place()), params.height);
    column[HEIGHT] += mul_q24(bump, params.on_level_ground + 2 * column[STEEPNESS]);
}
