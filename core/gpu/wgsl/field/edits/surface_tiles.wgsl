fn tile_sample(op: Step, kind: i32, x: i32, y: i32) -> i32 {
    let address = find_block(op, kind, vec3(x, y, 0));
    return select(0, pool[address + (x & 15) * 16 + (y & 15)], address != 0);
}

fn tile_value(op: Step, kind: i32, position: vec2<i32>) -> i32 {
    let shift = u32(TileParams_at(op.params).shift);
    let place = position + (1i << (shift - 1u));
    let cell = place >> vec2(shift);
    let within = (place << vec2(24u - shift)) & vec2(ONE - 1);
    var across = array<i32, 3>();
    for (var i = 0; i < 3; i++) {
        var along = array<i32, 3>();
        for (var j = 0; j < 3; j++) { along[j] = tile_sample(op, kind, cell.x + i - 1, cell.y + j - 1); }
        across[i] = quadratic(along[0], along[1], along[2], within.y);
    }
    return quadratic(across[0], across[1], across[2], within.x);
}

fn tile_heights(op: Step) {
    for (var kind = FADE; kind >= ADD; kind--) {
        if !has_kind(op, kind) { continue; }
        let value = tile_value(op, kind, column_place());
        if kind == FADE {
            column[HEIGHT] = wide_shift(product(column[HEIGHT], ONE - value), 24u);
            column[UNFLATTENED] = wide_shift(product(column[UNFLATTENED], ONE - value), 24u);
        } else {
            column[HEIGHT] += value;
        }
    }
}

fn tile_erosion(op: Step) {
    for (var kind = FLOW; kind <= SEDIMENT; kind++) {
        if !has_kind(op, kind) { continue; }
        let row = POINT_FLOW + kind - FLOW;
        point[row] = max(point[row], tile_value(op, kind, point_place()) * (SHARE / FULL_PAINT));
    }
}
