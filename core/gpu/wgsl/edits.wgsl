// The twin of core/field/lookup.py, tiles.py and bricks.py. An address is a word of the pool, and 0 is none.

var<private> last_key: Wide = Wide(0u, 0xFFFFFFFFu);
var<private> last_region: i32 = 0;

fn find_block(regions: i32, channel: i32, place: vec3<i32>) -> i32 {
    let region = vec3<u32>((place >> vec3(7u)) + vec3(XY_BIAS, XY_BIAS, Z_BIAS));
    let key = Wide((region.x << 31u) | (region.y << 13u) | region.z, (u32(channel) << 17u) | (region.x >> 1u));
    // Bricks and tiles have keys of their own, so the memo tells them apart by the spare top bit.
    let marked = key | Wide(0u, u32(regions == world.bricks) << 31u);
    if any(marked != last_key) {
        var low = 0;
        var high = rows_in(regions);
        last_key = marked;
        last_region = 0;
        while low < high {
            let middle = (low + high) >> 1u;
            let found = wide_entry(regions, middle, 0);
            if all(found == key) {
                last_region = short_entry(regions, middle, 1);
                break;
            }
            if found.y < key.y || (found.y == key.y && found.x < key.x) { low = middle + 1; } else { high = middle; }
        }
    }
    if last_region == 0 { return 0; }
    let slot = (place >> vec3(4u)) & vec3(7);
    return pool[last_region + slot.x * 64 + slot.y * 8 + slot.z];
}

fn tile_sample(channel: i32, x: i32, y: i32) -> i32 {
    let address = find_block(world.tiles, channel, vec3(x, y, 0));
    return select(0, pool[address + (x & 15) * 16 + (y & 15)], address != 0);
}

fn brick_sample(channel: i32, place: vec3<i32>) -> i32 {
    let address = find_block(world.bricks, channel, place);
    let at = (place.x & 15) * 256 + (place.y & 15) * 16 + (place.z & 15);
    return select(0, (pool[address + (at >> 1u)] << u32(16 - 16 * (at & 1))) >> 16u, address != 0);
}

fn quadratic(values: vec3<i32>, t: i32) -> i32 {
    return values.y + mul_q24(mul_q24(ONE - t, ONE - t) >> 1u, values.x - values.y) + mul_q24(mul_q24(t, t) >> 1u, values.z - values.y);
}

fn tile_value(channel: i32, position: vec2<i32>) -> i32 {
    let shift = u32(channel / KINDS_PER_SHEET + FINEST_SHIFT);
    let place = position + (1i << (shift - 1u));
    let cell = place >> vec2(shift);
    let within = (place << vec2(24u - shift)) & vec2(ONE - 1);
    var across = vec3(0);
    for (var i = 0; i < 3; i++) {
        var along = vec3(0);
        for (var j = 0; j < 3; j++) { along[j] = tile_sample(channel, cell.x + i - 1, cell.y + j - 1); }
        across[i] = quadratic(along, within.y);
    }
    return quadratic(across, within.x);
}

// Trilinear, at `place * rate >> bits` with 8 fraction bits. A bound needs all its corners.
fn brick_value(channel: i32, place: vec3<i32>, rate: Wide, bits: u32, is_bound: bool) -> i32 {
    var cell = vec3(0);
    var within = vec3(0);
    for (var axis = 0; axis < 3; axis++) {
        let scaled = wide_mul(wide(place[axis]), rate);
        cell[axis] = wide_shift(scaled, bits + 8u);
        within[axis] = wide_shift(scaled, bits) & 255;
    }
    var total = Wide(0u);
    for (var corner = 0; corner < 8; corner++) {
        let offset = vec3(corner & 1, (corner >> 1u) & 1, corner >> 2u);
        let shares = select(vec3(256) - within, within, offset == vec3(1));
        let weight = shares.x * shares.y * shares.z;
        if weight != 0 {
            let stored = brick_sample(channel, cell + offset);
            if is_bound && stored == 0 { return 0; }
            total = wide_add(total, product(stored, weight));
        }
    }
    return wide_shift(total, 24u);
}

// `at` lists a channel, its scale and its wide ratio.
fn apply_brick(at: i32, lattice: vec3<i32>, value: i32) -> i32 {
    let channel = batch.tail[at];
    let kind = channel % KINDS_PER_SHEET;
    let ratio = listed_wide(at + 2);
    var stored = 0;
    if all(ratio == wide(SAME_SIZE)) {
        stored = brick_sample(channel, lattice);
    } else {
        stored = brick_value(channel, lattice, ratio, 16u, kind != SHIFT);
    }
    if stored == 0 { return value; }
    if kind == SHIFT { return value + wide_shift(product(stored, batch.tail[at + 1]), 16u); }
    let bound = wide_shift(product(stored - BIAS, batch.tail[at + 1]), 16u);
    return select(min(value, -bound), max(value, bound), kind == CUT);
}
