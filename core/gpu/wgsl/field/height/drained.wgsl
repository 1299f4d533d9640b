// The place in the grid along one axis, and how much the drained ground counts there.
fn along_square(square: SquareParams, position: i32, center: i32) -> vec2<i32> {
    let offset = clamp(position, center - square.half_width, center + square.half_width) - center;
    let inside = clamp(square.half_width - abs(offset), 0, square.edge);
    let place = wide_shift(wide_mul(wide(offset + square.half_width), square.cells_per_unit), u32(36 - CELL_BITS));
    return vec2(place, smoothstep_q24(div_q24(inside, square.edge)));
}

fn drained_heights(op: Step) {
    let params = DrainedParams_at(op.params);
    let square = SquareParams_at(params.square + 2);
    let across = along_square(square, column[POS_X], square.x);
    let up = along_square(square, column[POS_Y], square.y);
    let weight = mul_q24(mul_q24(across.y, up.y), square.strength);
    let ground = sample_grid(op.data, vec2(square.samples), vec2(across.x, up.x));
    let change = clamp(ground.yz, vec2(-4 * params.cell), vec2(4 * params.cell));
    let slope = vec2(div_q24(change.x, params.cell), div_q24(change.y, params.cell));
    let steepness = clamp(hypot(slope.x, slope.y), 0, 2 * ONE);
    var height = ground.x;
    if params.gully_depth != 0 {
        let depth = mul_q24(clamp(steepness - GENTLEST_GULLIED, 0, 2 * ONE), params.gully_depth);
        height += mul_q24(cut_gullies(params.gully_octaves, column_place(), slope, 0), depth);
    }
    column[UNFLATTENED] = ONE;
    column[HEIGHT] += mul_q24(weight, height - column[HEIGHT]);
    column[STEEPNESS] += mul_q24(weight, steepness - column[STEEPNESS]);
    column[SLOPE] += mul_q24(weight, steepness - column[SLOPE]);
}
