fn to_plane(params: LandformParams) -> vec2<i32> {
    let place = clamp(column_place(), vec2(params.x0, params.y0), vec2(params.x1, params.y1));
    let east = wide(place.x - params.x);
    let north = wide(place.y - params.y);
    let u = wide_add(wide_mul(east, params.u_from_x), wide_mul(north, params.u_from_y));
    let v = wide_add(wide_mul(east, params.v_from_x), wide_mul(north, params.v_from_y));
    return vec2(wide_shift(u, u32(AXIS_BITS)), wide_shift(v, u32(AXIS_BITS)));
}

// The offset from the nearest segment, and the distance to it.
fn approach(segments: i32, place: vec2<i32>) -> vec3<i32> {
    var nearest = vec3(0, 0, 4 * ONE);
    for (var row = 0; row < rows_in(segments); row++) {
        let heading = vec2(entry(segments, row, HEADING_U), entry(segments, row, HEADING_V));
        let start = place - vec2(entry(segments, row, START_U), entry(segments, row, START_V));
        let along = clamp(mul_q24(start.x, heading.x) + mul_q24(start.y, heading.y), 0, entry(segments, row, LENGTH));
        let foot = vec2(mul_q24(along, heading.x), mul_q24(along, heading.y));
        let offset = clamp(start - foot, vec2(-2 * RADIUS), vec2(2 * RADIUS)) << vec2(u32(24 - RADIUS_BITS));
        let away = hypot(offset.x, offset.y);
        let turn = clamp(ONE / 2 + (ONE / TURNING) * (nearest.z - away), 0, ONE);
        nearest = vec3(
            nearest.x + mul_q24(turn, offset.x - nearest.x),
            nearest.y + mul_q24(turn, offset.y - nearest.y),
            min(nearest.z, away),
        );
    }
    return nearest;
}

fn within_image(params: LandformParams, place: vec2<i32>) -> i32 {
    let longer = max(params.image_rows, params.image_columns) - 1;
    let extent = vec2(div_q24(params.image_columns - 1, longer), div_q24(params.image_rows - 1, longer)) >> vec2(2u);
    let inside = min(abs(place), extent);
    return max(div_q24(inside.x, extent.x), div_q24(inside.y, extent.y));
}

fn ragged_distance(params: LandformParams, place: vec2<i32>, plain: i32) -> i32 {
    var wander = fractal_2d(params.outline, place);
    var away = plain;
    if params.pattern == STAMP {
        away = within_image(params, place);
        wander = abs(wander);
    }
    let bounded = div_q24(wander, hypot(wander, ONE / 3));
    return clamp(away + mul_q24(away, mul_q24(bounded, params.raggedness)), 0, ONE);
}
