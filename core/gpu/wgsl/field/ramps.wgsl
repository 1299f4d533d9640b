fn narrowed(weight: i32, value: i32, ramps: i32, row: i32) -> i32 {
    let past = clamp((value - entry(ramps, row, ZERO)) * entry(ramps, row, SIGN), 0, entry(ramps, row, WIDTH));
    return mul_q24(weight, smoothstep_q24(clamp((past * entry(ramps, row, RATE)) >> 6u, 0, ONE)));
}

// That of one owner, in a table that stacks the octaves of several.
fn mask_noise(table: i32, owner: i32, place: vec2<i32>) -> i32 {
    var total = 0;
    for (var row = owner * NOISE_OCTAVES; row < (owner + 1) * NOISE_OCTAVES; row++) {
        total += mul_q24(entry(table, row, AMPLITUDE), noise_2d(place, table, row).x);
    }
    return clamp(SHARE / 2 + mul_q24(total, NOISE_SWING), 0, SHARE);
}
