fn wave(turns: i32) -> i32 { return 2 * smoothstep_q24(abs((turns & (ONE - 1)) * 2 - ONE)) - ONE; }

fn stripe(hashed: i32, turns: i32, weight: i32) -> vec2<i32> {
    let phase = turns + (hashed >> 10u);
    return vec2(mul_q24(weight, wave(phase)), mul_q24(weight, wave(phase - ONE / 4)));
}

fn sum_stripes(cell: NoiseCell, side_u: i32, side_v: i32) -> vec2<i32> {
    let s = smoothstep_q24(cell.u);
    let t = smoothstep_q24(cell.v);
    let both = mul_q24(s, t);
    let turns = mul_q24(cell.u, side_u) + mul_q24(cell.v, side_v);
    return stripe(cell.hashes.x, turns, ONE - s - t + both) + stripe(cell.hashes.y, turns - side_u, s - both)
        + stripe(cell.hashes.z, turns - side_v, t - both) + stripe(cell.hashes.w, turns - side_u - side_v, both);
}

fn cut_gullies(table: i32, place: vec2<i32>, first_slope: vec2<i32>, tendency: i32) -> i32 {
    var slope = first_slope;
    var last = tendency;
    var mask = smoothstep_q24(clamp(3 * hypot(slope.x, slope.y), 0, ONE));
    var cut = 0;
    for (var row = 0; row < rows_in(table); row++) {
        let rate = hypot(entry(table, row, COS), entry(table, row, SIN));
        let cos = div_q24(entry(table, row, COS), rate);
        let sin = div_q24(entry(table, row, SIN), rate);
        let flank = 3 * hypot(entry(table, row, SLOPE_COS), entry(table, row, SLOPE_SIN));
        let steepness = hypot(slope.x, slope.y) + TINY;
        let east = div_q24(-slope.y, steepness);
        let north = div_q24(slope.x, steepness);
        let cell = corner_hashes(place, table, row);
        let sum = sum_stripes(cell, mul_q24(east, cos) + mul_q24(north, sin), mul_q24(north, cos) - mul_q24(east, sin));
        let gain = div_q24(ONE, clamp(hypot(sum.x, sum.y), ONE / 2, 2 * ONE));
        let fall = mul_q24(sum.y, gain);
        last += mul_q24(mask, mul_q24(sum.x, gain) - last);
        cut += mul_q24(entry(table, row, AMPLITUDE), last);
        let tilt = mul_q24(mul_q24(flank, mask), clamp(fall + (fall >> 1u), -ONE, ONE));
        let rest = ONE - clamp(mask, 0, ONE);
        mask = mul_q24((ONE - mul_q24(rest, rest) + mask) >> 1u, smoothstep_q24(clamp(abs(2 * fall), 0, ONE)));
        slope = clamp(slope - vec2(mul_q24(tilt, east), mul_q24(tilt, north)), vec2(-8 * ONE), vec2(8 * ONE));
    }
    return cut;
}
