struct RockColumn { lift: i32, first: i32, second: i32 }

fn bed_wave(phase: i32) -> i32 { return 2 * smoothstep_q24(abs(i32(u32(phase) >> 7u) - ONE)) - ONE; }

fn lift_of(rock: i32, place: vec2<i32>) -> i32 {
    var lift = mul_q24(place.x, pool[rock + BED_DIP_X]) + mul_q24(place.y, pool[rock + BED_DIP_Y]);
    for (var fold = 0; fold < FOLD_COUNT; fold++) {
        let at = rock + BED_FOLDS + fold * FOLD_WORDS;
        lift += mul_q24(bed_wave(place.x * pool[at] + place.y * pool[at + 1] + pool[at + 2]), pool[at + 3]);
    }
    return lift * pool[rock + BED_RATE];
}

fn phase_at(rock: i32, lift: i32, z: i32) -> i32 { return lift + z * pool[rock + BED_RATE]; }

fn bed_value(rock: i32, phase: i32, word: i32) -> i32 {
    let at = rock + BED_ROWS + i32(u32(phase) >> u32(32 - BED_BITS)) * BED_WORDS + word;
    let within = (phase >> u32(24 - BED_BITS)) & 255;
    return pool[at] + (((pool[at + BED_WORDS] - pool[at]) * within) >> 8u);
}

fn block_face(cell: vec2<i32>, within: vec2<i32>, seed: i32) -> i32 {
    let hashed = scramble(((cell.x & 255) * PRIME_X + seed) ^ ((cell.y & 255) * PRIME_Y));
    return (hashed >> 20u) + ((((hashed << 12u) >> 26u) * within.x + ((hashed << 18u) >> 26u) * within.y) >> 6u);
}

fn within_block(place: vec2<i32>) -> vec2<i32> { return (place >> vec2(u32(JOINT_BITS - BED_BITS))) & vec2(BED_STEPS - 1); }

fn joint_sides(place: vec2<i32>, sharpness: i32) -> vec2<i32> {
    return clamp((within_block(place) - BED_STEPS / 2) * sharpness + BED_STEPS / 2, vec2(0), vec2(BED_STEPS));
}

fn joint_pattern(place: vec2<i32>, seed: i32, sharpness: i32) -> i32 {
    let cell = place >> vec2(u32(JOINT_BITS));
    let within = within_block(place);
    let sides = joint_sides(place, sharpness);
    let a = block_face(cell, within, seed);
    let b = block_face(cell + vec2(1, 0), within - vec2(BED_STEPS, 0), seed);
    let c = block_face(cell + vec2(0, 1), within - vec2(0, BED_STEPS), seed);
    let d = block_face(cell + 1, within - BED_STEPS, seed);
    let lower = a + (((b - a) * sides.x) >> u32(BED_BITS));
    let upper = c + (((d - c) * sides.x) >> u32(BED_BITS));
    return clamp(lower + (((upper - lower) * sides.y) >> u32(BED_BITS)), -BED_STEPS, BED_STEPS);
}

fn among_joints(place: vec2<i32>, cos: i32, sin: i32) -> vec2<i32> {
    let u = place.x * cos + place.y * sin;
    let v = place.y * (cos - (sin >> 2u)) - place.x * (sin + (cos >> 2u));
    return vec2(u + (bed_wave(u * 67 + v * 19) >> 2u), v + (bed_wave(v * 59 - u * 23) >> 2u));
}

fn rock_column(rock: i32, place: vec2<i32>) -> RockColumn {
    let jointed = among_joints(place, pool[rock + JOINT_COS], pool[rock + JOINT_SIN]);
    let seed = pool[rock + JOINT_SEED];
    let second = joint_pattern(jointed + vec2(SECOND_OFFSET, -SECOND_OFFSET), seed + 1, BLOCK_SHARPNESS);
    return RockColumn(lift_of(rock, place), joint_pattern(jointed, seed, BLOCK_SHARPNESS), second);
}

fn undercut(rock: i32, own: RockColumn, z: i32, ledges: i32, blocks: i32) -> i32 {
    let phase = phase_at(rock, own.lift, z);
    let jointed = bed_value(rock, phase, BED_FIRST) * own.first + bed_value(rock, phase, BED_SECOND) * own.second;
    let softness = BED_STEPS - bed_value(rock, phase, BED_HARDNESS);
    let stepped = clamp(jointed >> u32(BED_BITS), -BED_STEPS / 2, BED_STEPS / 2);
    return (softness * ledges + (stepped + BED_STEPS / 2) * blocks) >> u32(BED_BITS);
}
