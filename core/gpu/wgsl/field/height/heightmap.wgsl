fn cubic(values: vec4<i32>, t: i32, is_first: bool, is_last: bool) -> i32 {
    let b = values.y;
    let c = values.z;
    let a = select(values.x, 2 * b - c, is_first);
    let d = select(values.w, 2 * c - b, is_last);
    let bend = 2 * a - 5 * b + 4 * c - d + mul_q24(t, 3 * (b - c) + d - a);
    return b + (mul_q24(t, c - a + mul_q24(t, bend)) >> 1u);
}

// The cell along one axis, and the place within it. `offset` may need all of its 32 bits.
fn heightmap_cell(offset: i32, rate: Wide, count: i32) -> vec2<i32> {
    let place = wide_mul(Wide(u32(offset), 0u), rate);
    let cell = min(wide_shift(place, 36u), count - 2);
    return vec2(cell, wide_shift(wide_sub(place, Wide(0u, u32(cell) << 4u)), 12u));
}

fn along_row(address: i32, count: i32, cell: vec2<i32>) -> i32 {
    let at = address + clamp(cell.x + vec4(-1, 0, 1, 2), vec4(0), vec4(count - 1));
    return cubic(vec4(pool[at.x], pool[at.y], pool[at.z], pool[at.w]), cell.y, cell.x == 0, cell.x + 2 == count);
}

// The nearest position on the data, and how far the ground has blended out of it.
fn nearest_on_heightmap(fit: HeightmapParams) -> vec3<i32> {
    let extent = vec2(fit.half_x, fit.half_y);
    let place = clamp(column_place(), -extent, extent);
    let gap = min(abs(column_place() - place), vec2(fit.edge_width));
    return vec3(place, smoothstep_q24(div_q24(min(hypot(gap.x, gap.y), fit.edge_width), fit.edge_width)));
}

fn heightmap_heights(op: Step) {
    let fit = HeightmapParams_at(op.params);
    let place = nearest_on_heightmap(fit);
    let outside = place.z;
    let around = select(column[HEIGHT], fit.edge_level, fit.edge_is_level != 0);
    column[STEEPNESS] = select(mul_q24(column[STEEPNESS], outside), 0, fit.edge_is_level != 0);
    column[HEIGHT] = around;
    if outside >= ONE { return; }
    let across = heightmap_cell(place.x + fit.half_x, fit.columns_per_unit, fit.columns);
    let down = heightmap_cell(fit.half_y - place.y, fit.rows_per_unit, fit.rows);
    let starts = op.data + fit.columns * clamp(down.x + vec4(-1, 0, 1, 2), vec4(0), vec4(fit.rows - 1));
    let levels = vec4(
        along_row(starts.x, fit.columns, across),
        along_row(starts.y, fit.columns, across),
        along_row(starts.z, fit.columns, across),
        along_row(starts.w, fit.columns, across),
    );
    let level = cubic(levels, down.y, down.x == 0, down.x + 2 == fit.rows);
    let height = fit.low + wide_shift(wide_mul(wide(level), fit.height_per_level), 24u);
    column[HEIGHT] = height + mul_q24(outside, around - height);
}

fn heightmap_slope(change: i32, rate: Wide) -> i32 {
    let slope = wide_mul(wide(abs(change)), rate);
    return sign(change) * select(min(wide_shift(slope, 16u), 2 * ONE), 2 * ONE, slope.y >= (1u << 10u));
}

fn heightmap_slopes(op: Step) {
    let params = SlopeParams_at(op.params);
    let fit = HeightmapParams_at(params.fit + 2);
    let place = nearest_on_heightmap(fit);
    let across = wide_shift(wide_mul(Wide(u32(place.x + fit.half_x), 0u), fit.columns_per_unit), u32(36 - CELL_BITS));
    let down = wide_shift(wide_mul(Wide(u32(fit.half_y - place.y), 0u), fit.rows_per_unit), u32(36 - CELL_BITS));
    let change = sample_grid(op.data, vec2(fit.columns, fit.rows), vec2(across, down)).yz;
    let slope = vec2(heightmap_slope(change.x, fit.slope_per_level_x), -heightmap_slope(change.y, fit.slope_per_level_y));
    let steepness = mul_q24(ONE - place.z, min(hypot(abs(slope.x), abs(slope.y)), 2 * ONE));
    column[SLOPE] = column[STEEPNESS] + steepness;
    if params.gully_depth != 0 {
        let depth = mul_q24(max(steepness - GENTLEST_ERODED, 0), params.gully_depth);
        column[HEIGHT] += mul_q24(cut_gullies(params.gully_octaves, column_place(), slope, 0), depth);
        column[STEEPNESS] = min(column[SLOPE], 2 * ONE);
    }
}
