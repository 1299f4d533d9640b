fn quadratic(before: i32, here: i32, after: i32, t: i32) -> i32 {
    let rest = ONE - t;
    return here + mul_q24(mul_q24(rest, rest) >> 1u, before - here) + mul_q24(mul_q24(t, t) >> 1u, after - here);
}

// The value and the slope of three samples.
fn quadratic_with_slope(taps: vec3<i32>, t: i32) -> vec2<i32> {
    return vec2(quadratic(taps.x, taps.y, taps.z, t), mul_q24(ONE - t, taps.y - taps.x) + mul_q24(t, taps.z - taps.y));
}

fn grid_row(start: i32, xs: vec3<i32>, t: i32) -> vec2<i32> {
    return quadratic_with_slope(vec3(pool[start + xs.x], pool[start + xs.y], pool[start + xs.z]), t);
}

// The value, and its change over one cell along each axis.
fn sample_grid(address: i32, size: vec2<i32>, place: vec2<i32>) -> vec3<i32> {
    let rounded = place + (1i << u32(CELL_BITS - 1));
    let nearest = rounded >> vec2(u32(CELL_BITS));
    let t = (rounded << vec2(u32(24 - CELL_BITS))) & vec2(ONE - 1);
    let xs = clamp(nearest.x + vec3(-1, 0, 1), vec3(0), vec3(size.x - 1));
    let starts = address + size.x * clamp(nearest.y + vec3(-1, 0, 1), vec3(0), vec3(size.y - 1));
    let first = grid_row(starts.x, xs, t.x);
    let second = grid_row(starts.y, xs, t.x);
    let third = grid_row(starts.z, xs, t.x);
    let upward = quadratic_with_slope(vec3(first.x, second.x, third.x), t.y);
    return vec3(upward.x, quadratic(first.y, second.y, third.y, t.y), upward.y);
}
