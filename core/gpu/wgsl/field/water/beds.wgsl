struct Nearest { row: i32, share: i32, distance: i32, following: i32 }

fn nearest_on_river(data: i32, first: i32, end: i32, place: vec2<i32>) -> Nearest {
    let number = pool[data + pool[data + first] + RIVER_NUMBER];
    var best_row = 0;
    var best_along = 0;
    var least = 2147483647;
    var at = first;
    for (; at < end; at++) {
        let row = data + pool[data + at];
        if pool[row + RIVER_NUMBER] != number { break; }
        let east = pool[row + RIVER_EAST];
        let north = pool[row + RIVER_NORTH];
        let offset = place - vec2(pool[row + RIVER_X], pool[row + RIVER_Y]);
        let ahead = mul_q24(offset.x, east) + mul_q24(offset.y, north);
        let along = clamp(ahead, 0, pool[row + RIVER_LENGTH]);
        let away = hypot(ahead - along, mul_q24(offset.y, east) - mul_q24(offset.x, north));
        if away < least {
            best_row = row;
            best_along = along;
            least = away;
        }
    }
    return Nearest(best_row, div_q24(best_along, pool[best_row + RIVER_LENGTH]), least, at);
}

fn river_value(nearest: Nearest, at: i32) -> i32 {
    let first = pool[nearest.row + at];
    return first + mul_q24(pool[nearest.row + RIVER_WORDS + at] - first, nearest.share);
}

fn falloff(value: i32, width: i32) -> i32 { return ONE - smoothstep_q24(div_q24(clamp(value, 0, width), width)); }

fn within_most(needed: i32, most: i32) -> i32 { return max(min(needed, 2 * most - needed), 0); }

fn cut_beds(op: Step) {
    let index = IndexParams_at(op.params);
    let place = column_place();
    let cell = (place >> vec2(u32(index.shift))) - vec2(index.low_x, index.low_y);
    if cell.x < 0 || cell.y < 0 || cell.x >= index.nx || cell.y >= index.ny { return; }
    var at = pool[op.data + cell.x * index.ny + cell.y];
    let end = pool[op.data + cell.x * index.ny + cell.y + 1];
    let ground = column[HEIGHT] >> u32(HEIGHT_SHIFT);
    var cut = 0;
    var fill = 0;
    var reached = 0;
    var in_water = 0;
    while at < end {
        let nearest = nearest_on_river(op.data, at, end, place);
        at = nearest.following;
        let half_width = river_value(nearest, RIVER_HALF);
        let bank = river_value(nearest, RIVER_BANK);
        let outside = nearest.distance - half_width;
        if outside >= bank { continue; }
        let level = river_value(nearest, RIVER_LEVEL);
        var rise = mul_q24(outside, BANK_SLOPE + clamp(outside, 0, WIDEST_BANK) * STEEPENING);
        if outside < 0 {
            let across = div_q24(nearest.distance, half_width);
            rise = mul_q24(river_value(nearest, RIVER_DEPTH), mul_q24(across, across) - ONE);
        }
        let weight = falloff(2 * outside - bank, bank);
        let too_high = within_most(ground - level - rise, river_value(nearest, RIVER_CUT));
        let too_low = within_most(level + min(rise, FREEBOARD) - ground, river_value(nearest, RIVER_FILL));
        cut = max(cut, mul_q24(too_high, weight));
        fill = max(fill, mul_q24(too_low, weight));
        reached = max(reached, weight);
        in_water = max(in_water, falloff(outside + MARGIN, MARGIN));
    }
    column[HEIGHT] += (mul_q24(fill, ONE - in_water) - cut) << u32(HEIGHT_SHIFT);
    column[UNFLATTENED] -= mul_q24(column[UNFLATTENED], reached);
}
