fn brick_sample(op: Step, kind: i32, place: vec3<i32>) -> i32 {
    let address = find_block(op, kind, place);
    return select(0, pool_short(address, (place.x & 15) * 256 + (place.y & 15) * 16 + (place.z & 15)), address != 0);
}

// Trilinear, at `lattice * ratio`. A bound needs all its corners.
fn brick_value(op: Step, kind: i32, lattice: vec3<i32>, ratio: Wide) -> i32 {
    let x = wide_mul(wide(lattice.x), ratio);
    let y = wide_mul(wide(lattice.y), ratio);
    let z = wide_mul(wide(lattice.z), ratio);
    let cell = vec3(wide_shift(x, 24u), wide_shift(y, 24u), wide_shift(z, 24u));
    let within = vec3(wide_shift(x, 16u), wide_shift(y, 16u), wide_shift(z, 16u)) & vec3(255);
    var total = Wide(0u);
    for (var corner = 0; corner < select(8, 1, all(within == vec3(0))); corner++) {
        let offset = vec3(corner & 1, (corner >> 1u) & 1, corner >> 2u);
        let shares = select(vec3(256) - within, within, offset == vec3(1));
        let weight = shares.x * shares.y * shares.z;
        if weight != 0 {
            let stored = brick_sample(op, kind, cell + offset);
            if kind != SHIFT && stored == 0 { return 0; }
            total = wide_add(total, product(stored, weight));
        }
    }
    return wide_shift(total, 24u);
}

fn apply_bricks(op: Step) {
    let params = BrickParams_at(op.params);
    for (var kind = SHIFT; kind <= FILL; kind++) {
        if !has_kind(op, kind) { continue; }
        let stored = brick_value(op, kind, vec3(of_column(X), of_column(Y), probe.z), params.ratio);
        if stored == 0 { continue; }
        let amount = wide_shift(product(select(stored - BIAS, stored, kind == SHIFT), params.scale), 16u);
        if kind == SHIFT {
            distance_here += amount;
        } else if kind == CUT {
            distance_here = max(distance_here, amount);
        } else {
            distance_here = min(distance_here, -amount);
        }
    }
}
