fn shape_cliffs(op: Step) {
    let params = CliffParams_at(op.params);
    let slope = column[SLOPE];
    if params.crags != 0 && slope > GENTLEST_CRAGGY {
        let cos = div_q24(pool[op.data + JOINT_COS], CRAG_JOINTS * ONE);
        let sin = div_q24(pool[op.data + JOINT_SIN], CRAG_JOINTS * ONE);
        let jointed = among_joints(column_place(), cos, sin);
        let pattern = joint_pattern(jointed, pool[op.data + JOINT_SEED] + 2, CRAG_SHARPNESS);
        let sides = abs(2 * joint_sides(jointed, 3) - BED_STEPS);
        let lift = mul_q24((pattern * params.crags) >> u32(BED_BITS), min(slope - GENTLEST_CRAGGY, MOST_CRAG_LIFT));
        column[HEIGHT] += lift << u32(HEIGHT_SHIFT);
        column[CRAG_SIDE] = clamp(2 * (BED_STEPS - min(sides.x, sides.y)), 0, BED_STEPS) << u32(24 - BED_BITS);
    }
    if params.has_benches != 0 && slope > GENTLEST_BENCHED {
        let weight = clamp(slope - GENTLEST_BENCHED, 0, ONE / 2) << 1u;
        let phase = phase_at(op.data, lift_of(op.data, column_place()), column[HEIGHT] >> u32(HEIGHT_SHIFT));
        let gain = mul_q24((bed_value(op.data, phase, BED_GAIN) - BED_STEPS) << u32(24 - BED_BITS), mul_q24(weight, weight));
        column[HEIGHT] += mul_q24(bed_value(op.data, phase, BED_SHIFT), weight) << u32(HEIGHT_SHIFT);
        column[SLOPE] = clamp(slope + mul_q24(slope, gain), 0, SHEER);
    }
}

fn find_ledge_spans(op: Step) {
    let params = LedgeParams_at(op.params);
    let slope = clamp(2 * (column[SLOPE] - GENTLEST_LEDGED), 0, column[SLOPE]);
    column[LEDGE_SLOPE] = mul_q24(slope, ONE - column[CRAG_SIDE]);
    column[LEDGE_SPAN] = mul_q24(params.ledges + params.blocks, column[LEDGE_SLOPE]);
}

fn cut_ledges(op: Step) {
    let span = to_field(mul_q24(of_column(LEDGE_SPAN), of_column(UNFLATTENED)));
    let rim = span >> 1u;
    if span <= 1 || over_height() <= -span - rim || over_height() >= rim { return; }
    let params = LedgeParams_at(op.params);
    let place = probe_place();
    let back = undercut(op.data, rock_column(op.data, place.xy), place.z, params.ledges, params.blocks);
    let fading = div_q24(min(min(over_height() + span + rim, rim - over_height()), rim), rim);
    distance_here += to_field(mul_q24(mul_q24(back, mul_q24(of_column(LEDGE_SLOPE), of_column(UNFLATTENED))), fading));
}
