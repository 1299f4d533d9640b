struct Beside { row: i32, share: i32, away: i32 }

fn place_beside(row: i32, place: vec2<i32>) -> Beside {
    let offset = place - vec2(pool[row + CAVE_X], pool[row + CAVE_Y]);
    let east = pool[row + CAVE_EAST];
    let north = pool[row + CAVE_NORTH];
    let span = pool[row + CAVE_LENGTH];
    let ahead = mul_q24(offset.x, east) + mul_q24(offset.y, north);
    if ahead > span + OVERLAP { return Beside(row, 0, FAR_AWAY); }
    if ahead > 0 {
        return Beside(row, div_q24(min(ahead, span), span), abs(mul_q24(offset.y, east) - mul_q24(offset.x, north)));
    }
    let past = mul_q24(offset.x, pool[row + CAVE_LAST_EAST]) + mul_q24(offset.y, pool[row + CAVE_LAST_NORTH]);
    return Beside(row, 0, select(FAR_AWAY, hypot(offset.x, offset.y), past >= 0));
}

fn section_value(place: Beside, word: i32) -> i32 {
    let first = pool[place.row + word];
    return first + mul_q24(pool[place.row + CAVE_WORDS + word] - first, place.share);
}

fn sediment_at(rock: RockColumn, away: i32, half_width: i32, rough: i32, rubble: i32) -> i32 {
    let across = div_q24(clamp(away, 0, half_width), half_width);
    let banks = mul_q24(mul_q24(across, across), half_width >> 3u) + (((rock.first + BED_STEPS) * rough) >> u32(BED_BITS + 3));
    return banks + ((clamp(4 * rock.second, 0, BED_STEPS) * rubble) >> u32(BED_BITS));
}

fn with_channel(relief: i32, away: i32, wet: i32, deep: i32) -> i32 {
    let across = div_q24(clamp(away, 0, wet + WATER_BANK), wet + WATER_BANK);
    let within = mul_q24(ONE - mul_q24(across, across), div_q24(clamp(wet, 0, METRE / 2), METRE / 2));
    return relief - mul_q24(relief + deep + WATER_DROP, within);
}

fn in_rounded_box(away: i32, up: i32, half_width: i32, rise: i32) -> i32 {
    let radius = min(half_width, rise);
    return radius - hypot(clamp(away - half_width + radius, 0, FAR_AWAY), clamp(abs(up) - rise + radius, 0, FAR_AWAY));
}

fn carve_passages(op: Step) {
    let params = PassageParams_at(op.params);
    let at = probe_place();
    if at.x < params.x0 || at.x > params.x1 || at.y < params.y0 || at.y > params.y1 { return; }
    for (var row = params.first; row < params.end; row += CAVE_WORDS) {
        let place = place_beside(op.data + row, at.xy);
        let half_width = section_value(place, CAVE_HALF);
        let rough = section_value(place, CAVE_ROUGH);
        if place.away > half_width + rough + params.rim { continue; }
        let up = at.z - section_value(place, CAVE_Z);
        let lift = section_value(place, CAVE_LIFT);
        let rise = section_value(place, CAVE_RISE);
        if up > lift + rise + rough + params.rim { continue; }
        let rock = rock_column(op.data, at.xy);
        let under = section_value(place, CAVE_FLOOR);
        let relief = sediment_at(rock, place.away, half_width, rough, section_value(place, CAVE_RUBBLE));
        let ground = with_channel(relief, place.away, section_value(place, CAVE_WET), section_value(place, CAVE_DEEP)) - under;
        let away = place.away - undercut(op.data, rock, at.z, rough, rough) + rough;
        let wide_part = in_rounded_box(away, up - lift - ((rock.first * rough) >> u32(BED_BITS)), half_width, rise);
        let reach = (lift + under) >> 1u;
        let slot_width = section_value(place, CAVE_SLOT);
        let slot = in_rounded_box(away, up - lift + reach, slot_width, reach + slot_width);
        let off_axis = hypot(place.away, up - clamp(up, 0, section_value(place, CAVE_SHAFT)));
        let inside = max(min(max(wide_part, slot), up - ground), section_value(place, CAVE_CLEAR) - off_axis);
        if inside > -params.rim { distance_here = max(distance_here, to_field(inside)); }
    }
}
