fn masked(params: LandformParams, outline: i32) -> i32 {
    var cover = outline;
    for (var row = 0; row < rows_in(params.ramps); row++) {
        let quantity = entry(params.ramps, row, QUANTITY);
        var value = column[HEIGHT] >> u32(HEIGHT_SHIFT);
        if quantity == MASK_NOISE {
            value = mask_noise(params.mask_noise, 0, column_place());
        } else if quantity != MASK_HEIGHT {
            value = div_q24(SHARE, hypot(ONE, column[SLOPE]));
        }
        cover = narrowed(cover, value, params.ramps, row);
    }
    return cover;
}

// The height at full cover, and how much of the slope is then the landform's.
fn blended_height(params: LandformParams, ground: i32, wanted: i32) -> vec2<i32> {
    let band = (params.height >> 4u) + 1;
    if params.blend == BLEND_HIGHEST { return vec2(max(ground, wanted), div_q24(clamp(wanted - ground, 0, band), band)); }
    if params.blend == BLEND_LOWEST { return vec2(min(ground, wanted), div_q24(clamp(ground - wanted, 0, band), band)); }
    return vec2(wanted, ONE);
}

fn new_slope(params: LandformParams, below: i32, own: i32, share: i32, most: i32) -> i32 {
    let whole = select(own, clamp(hypot(below, own), 0, most), params.blend == BLEND_ADD);
    return below + mul_q24(share, whole - below);
}

fn place_landform(op: Step) {
    let params = LandformParams_at(op.params);
    let place = to_plane(params);
    let bends = vec2(fractal_2d(params.meander_u, place), fractal_2d(params.meander_v, place));
    let meander = vec2(mul_q24(bends.x, params.meander), mul_q24(bends.y, params.meander));
    let nearest = approach(params.segments, place + clamp(meander, vec2(-FARTHEST_MEANDER), vec2(FARTHEST_MEANDER)));
    if nearest.z >= params.reach { return; }
    let away = ragged_distance(params, place, nearest.z);
    let dips = fractal_2d(params.dips, place);
    var form = vec2(0);
    if params.pattern == DUNES {
        form = dune_pattern(params, place, bends, dips);
    } else if params.pattern == CELLS {
        form = cell_pattern(params, place + vec2(mul_q24(bends.x, params.cell_warp), mul_q24(bends.y, params.cell_warp)));
    } else if params.pattern == STAMP {
        form = stamp_pattern(params, op.data, place);
    } else {
        let span = nearest.z + NEAR_MIDDLE;
        form = profile_pattern(params, place, vec2(div_q24(nearest.x, span), div_q24(nearest.y, span)), away, dips);
    }
    let outline = smoothstep_q24(div_q24(clamp(ONE - away, 0, params.softness), params.softness));
    let cover = mul_q24(masked(params, outline), params.strength);
    var wanted = select(params.base, column[HEIGHT], params.blend == BLEND_ADD) + mul_q24(form.x, params.height);
    if params.pattern == TERRACES { wanted = terraced(wanted, params.step_height); }
    let blended = blended_height(params, column[HEIGHT], wanted);
    let slope = clamp(mul_q24(min(abs(form.y), 15 * ONE), params.steepness), 0, SHEER);
    let steepness = clamp(mul_q24(min(abs(form.y), STEEPEST_PROFILE), params.steepness), 0, 2 * ONE);
    let band = (params.height >> 3u) + 1;
    let apart = abs(column[HEIGHT] - wanted);
    column[HEIGHT] += mul_q24(cover, blended.x - column[HEIGHT]);
    column[SLOPE] = new_slope(params, column[SLOPE], slope, mul_q24(cover, blended.y), SHEER);
    column[STEEPNESS] = new_slope(params, column[STEEPNESS], steepness, mul_q24(cover, blended.y), 2 * ONE);
    if params.blend == BLEND_LOWEST {
        let nearness = ONE - smoothstep_q24(div_q24(clamp(apart, 0, band), band));
        column[SLOPE] -= mul_q24(column[SLOPE], mul_q24(cover, nearness));
    }
}
