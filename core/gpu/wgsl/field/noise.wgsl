fn scramble(bits: i32) -> i32 {
    let mixed = bits * SCRAMBLE_FIRST;
    return (mixed ^ i32(u32(mixed) >> 15u)) * SCRAMBLE_SECOND;
}

fn smoothstep_q24(t: i32) -> i32 { return mul_q24(mul_q24(t, t), 3 * ONE - 2 * t); }

struct NoiseCell { hashes: vec4<i32>, u: i32, v: i32 }

fn corner_hashes(place: vec2<i32>, table: i32, row: i32) -> NoiseCell {
    let cos = entry(table, row, COS);
    let sin = entry(table, row, SIN);
    let u = wide_add(wide_add(product(place.x, cos), product(place.y, sin)), wide_entry(table, row, PHASE_U));
    let v = wide_add(wide_sub(product(place.y, cos), product(place.x, sin)), wide_entry(table, row, PHASE_V));
    let west = wide_shift(u, 40u) * PRIME_X + entry(table, row, SEED);
    let south = wide_shift(v, 40u) * PRIME_Y;
    let east = west + PRIME_X;
    let north = south + PRIME_Y;
    let hashes = vec4(scramble(west ^ south), scramble(east ^ south), scramble(west ^ north), scramble(east ^ north));
    return NoiseCell(hashes, wide_shift(u, 16u) & (ONE - 1), wide_shift(v, 16u) & (ONE - 1));
}

fn ramp(hashed: i32, u: i32, v: i32) -> vec3<i32> {
    let along = (hashed >> 26u) | 1;
    let across = ((hashed << 6u) >> 26u) | 1;
    return vec3((along * u + across * v) >> 4u, along << 20u, across << 20u);
}

fn blend(a: vec3<i32>, b: vec3<i32>, t: i32) -> vec3<i32> {
    return a + vec3(mul_q24(t, b.x - a.x), mul_q24(t, b.y - a.y), mul_q24(t, b.z - a.z));
}

// The value, and its slope along the octave's own axes.
fn noise_2d(place: vec2<i32>, table: i32, row: i32) -> vec3<i32> {
    let cell = corner_hashes(place, table, row);
    let u = cell.u;
    let v = cell.v;
    let a = ramp(cell.hashes.x, u, v);
    let b = ramp(cell.hashes.y, u - ONE, v);
    let c = ramp(cell.hashes.z, u, v - ONE);
    let d = ramp(cell.hashes.w, u - ONE, v - ONE);
    let uu = mul_q24(u, u);
    let vv = mul_q24(v, v);
    let s = mul_q24(mul_q24(uu, u), 6 * uu - 15 * u + 10 * ONE);
    let t = mul_q24(mul_q24(vv, v), 6 * vv - 15 * v + 10 * ONE);
    let south = blend(a, b, s);
    let north = blend(c, d, s);
    let across = b.x - a.x + mul_q24(t, d.x - c.x - b.x + a.x);
    let bends = vec3(0, mul_q24(30 * mul_q24(u - uu, u - uu), across), mul_q24(30 * mul_q24(v - vv, v - vv), north.x - south.x));
    return blend(south, north, t) + bends;
}

fn fractal_2d(table: i32, place: vec2<i32>) -> i32 {
    var total = 0;
    for (var row = 0; row < rows_in(table); row++) {
        total += mul_q24(entry(table, row, AMPLITUDE), noise_2d(place, table, row).x);
    }
    return total;
}

fn locate_3d(x: i32, rate: i32, start: i32) -> vec2<i32> {
    let phase = wide_add(product(x, rate), Wide(u32(start) << 9u, u32(start >> 23u)));
    return vec2(wide_shift(phase, 40u), wide_shift(phase, 25u) & (CELL_3D - 1));
}

fn ramp_3d(corner: i32, u: i32, v: i32, w: i32) -> i32 {
    let hashed = scramble(corner);
    return (((hashed >> 27u) | 1) * u + (((hashed << 5u) >> 27u) | 1) * v + (((hashed << 10u) >> 27u) | 1) * w) >> 5u;
}

fn blend_3d(a: i32, b: i32, u: i32) -> i32 {
    let eased = (((u * u) >> 16u) * (3 * CELL_3D - 2 * u)) >> 15u;
    return a + (((b - a) * eased) >> 14u);
}

fn edge_3d(west: i32, rest: i32, u: i32, v: i32, w: i32) -> i32 {
    return blend_3d(ramp_3d(west ^ rest, u, v, w), ramp_3d((west + PRIME_X) ^ rest, u - CELL_3D, v, w), u);
}

fn noise_3d(place: vec3<i32>, level_rate: i32, upright_rate: i32, seed: i32) -> i32 {
    let x = locate_3d(place.x, level_rate, seed);
    let y = locate_3d(place.y, level_rate, seed * 3);
    let z = locate_3d(place.z, upright_rate, seed * 5);
    let west = x.x * PRIME_X + seed;
    let south = y.x * PRIME_Y;
    let low = z.x * PRIME_Z;
    let a = edge_3d(west, south ^ low, x.y, y.y, z.y);
    let b = edge_3d(west, (south + PRIME_Y) ^ low, x.y, y.y - CELL_3D, z.y);
    let c = edge_3d(west, south ^ (low + PRIME_Z), x.y, y.y, z.y - CELL_3D);
    let d = edge_3d(west, (south + PRIME_Y) ^ (low + PRIME_Z), x.y, y.y - CELL_3D, z.y - CELL_3D);
    return blend_3d(blend_3d(a, b, y.y), blend_3d(c, d, y.y), z.y) << 11u;
}
