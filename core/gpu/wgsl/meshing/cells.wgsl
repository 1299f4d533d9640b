// The twin of regular.py and transition.py, which gives vertices and triangles in the same order.
//
// A chunk's own box has a row for each word of signs, and a face has one for each fine sample in its plane. A row
// is its signs, then its vertices and triangle corners: first as counts, and after `scan` as offsets.

fn first_bits(count: i32) -> Wide {
    let bits = u32(clamp(count, 0, WORD_CELLS));
    return select(Wide(~0u, ~(~0u << (bits & 31u))), Wide(~(~0u << bits), 0u), bits < 32u);
}

fn shifted(bits: Wide) -> Wide { return Wide((bits.x >> 1u) | (bits.y << 31u), bits.y >> 1u); }

fn count_bits(bits: Wide) -> i32 { return i32(countOneBits(bits.x) + countOneBits(bits.y)); }

fn lowest_bit(bits: Wide) -> i32 { return i32(select(32u + firstTrailingBit(bits.y), firstTrailingBit(bits.x), bits.x != 0u)); }

fn two_bits(bits: Wide, at: i32) -> i32 { return select(wide_shift(bits, u32(at)), i32(bits.x), at == 0) & 3; }

fn words_up() -> i32 { return (header().cells + WORD_CELLS) / WORD_CELLS; }

fn rows_of(box: BoxRecord) -> i32 {
    return select((2 * header().cells + 1) * (2 * header().cells + 1), (header().cells + 1) * (header().cells + 1) * words_up(), box.face == INTERIOR);
}

// x, y and word.
fn row_place(row: i32) -> vec3<i32> {
    return vec3(row / words_up() / (header().cells + 1), row / words_up() % (header().cells + 1), row % words_up());
}

fn row_at(first: i32, place: vec3<i32>) -> vec4<u32> {
    return rows[first + (min(place.x, header().cells) * (header().cells + 1) + min(place.y, header().cells)) * words_up() + place.z];
}

// Coordinates leave out the apron.
fn sample_at(box: BoxRecord, place: vec3<i32>) -> i32 {
    return samples[box.samples + ((place.x + 1) * box.ny + place.y + 1) * box.nz + place.z + 1];
}

fn unit(axis: i32) -> vec3<i32> { return vec3<i32>(vec3(axis) == vec3(0, 1, 2)); }

fn crossed_edges(first: i32, place: vec3<i32>, axis: i32) -> Wide {
    let here = row_at(first, place).xy;
    let left = header().cells + 1 - place.z * WORD_CELLS;
    if axis == 2 { return (here ^ shifted(here)) & first_bits(left - 1); }
    return (here ^ row_at(first, place + unit(axis)).xy) & first_bits(left);
}

fn regular_vertex(first: i32, corner: vec3<i32>, axis: i32) -> i32 {
    let place = vec3(corner.xy, corner.z / WORD_CELLS);
    var number = i32(row_at(first, place).z);
    for (var before = 0; before < axis; before++) { number += count_bits(crossed_edges(first, place, before)); }
    return number + count_bits(crossed_edges(first, place, axis) & first_bits(corner.z % WORD_CELLS));
}

// Where the field is zero, in EDGE_STEPS, by long division.
fn crossing(near: i32, far: i32) -> i32 {
    let whole = u32(abs(near)) + u32(abs(far));
    var rest = u32(abs(near));
    var halves = 0;
    for (var bit = 1; bit <= EDGE_STEPS; bit *= 2) {
        let fits = rest >= whole - rest;
        rest = select(2u * rest, rest - (whole - rest), fits);
        halves = 2 * halves + i32(fits);
    }
    return clamp((halves + 1) >> 1u, 1, EDGE_STEPS - 1);
}

fn put_steps(vertex: i32, steps: vec3<i32>) {
    for (var axis = 0; axis < 3; axis++) { output[3 * vertex + axis] = steps[axis]; }
}

// Counts a row's vertices and corners, and if `writing`, writes them too.
fn regular_row(box: BoxRecord, row: i32, writing: bool) -> vec2<i32> {
    let place = row_place(row);
    let offsets = vec2<i32>(rows[box.rows + row].zw);
    var counts = vec2(0);
    for (var axis = 0; axis < 3; axis++) {
        var bits = crossed_edges(box.rows, place, axis);
        if !writing {
            counts.x += count_bits(bits);
            continue;
        }
        for (; any(bits != Wide(0u)); bits &= wide_sub(bits, Wide(1u, 0u))) {
            let near = vec3(place.xy, place.z * WORD_CELLS + lowest_bit(bits));
            let t = crossing(sample_at(box, near), sample_at(box, near + unit(axis)));
            put_steps(box.first_vertex + offsets.x + counts.x, near * CELL_STEPS + unit(axis) * t * (CELL_STEPS / EDGE_STEPS));
            counts.x++;
        }
    }
    if max(place.x, place.y) == header().cells { return counts; }
    let a = row_at(box.rows, place).xy;
    let b = row_at(box.rows, place + vec3(1, 0, 0)).xy;
    let c = row_at(box.rows, place + vec3(0, 1, 0)).xy;
    let d = row_at(box.rows, place + vec3(1, 1, 0)).xy;
    let some = a | b | c | d;
    let every = a & b & c & d;
    var cells = (some | shifted(some)) & ~(every & shifted(every)) & first_bits(header().cells - place.z * WORD_CELLS);
    for (; any(cells != Wide(0u)); cells &= wide_sub(cells, Wide(1u, 0u))) {
        let bit = lowest_bit(cells);
        let pairs = (vec4(two_bits(a, bit), two_bits(b, bit), two_bits(c, bit), two_bits(d, bit)) * 9) & vec4(17);
        let kind = pairs.x + 2 * pairs.y + 4 * pairs.z + 8 * pairs.w;
        let corners = regular_cases(kind, 0);
        for (var corner = 0; writing && corner < corners; corner++) {
            let edge = regular_cases(kind, corner + 1);
            let offset = vec3(regular_edges(edge, 0), regular_edges(edge, 1), regular_edges(edge, 2));
            let start = vec3(place.xy, place.z * WORD_CELLS + bit) + offset;
            let vertex = regular_vertex(box.rows, start, regular_edges(edge, 3));
            output[box.first_corner + offsets.y + counts.y + corner] = vertex;
        }
        counts.y += corners;
    }
    return counts;
}

fn on_face(box: BoxRecord, across: i32, place: vec2<i32>) -> vec3<i32> {
    let axis = box.face >> 1u;
    return unit(axis) * across + unit((axis + 1) % 3) * place.x + unit((axis + 2) % 3) * place.y;
}

fn fine_sample(box: BoxRecord, place: vec2<i32>) -> i32 { return sample_at(box, on_face(box, 0, place)); }

fn fine_edge_is_crossed(box: BoxRecord, place: vec2<i32>, along: i32) -> bool {
    return place[along] < 2 * header().cells && (fine_sample(box, place) < 0) != (fine_sample(box, place + unit(along).xy) < 0);
}

fn transition_vertex(box: BoxRecord, cell: vec2<i32>, edge: i32) -> i32 {
    let start = cell + vec2(transition_edges(edge, 0), transition_edges(edge, 1));
    let along = transition_edges(edge, 2);
    if transition_edges(edge, 3) != 0 {
        let corner = on_face(box, header().cells * (box.face & 1), start / 2);
        return regular_vertex(box.own_rows, corner, ((box.face >> 1u) + 1 + along) % 3);
    }
    let offset = i32(rows[box.rows + start.x * (2 * header().cells + 1) + start.y].z);
    return box.first_vertex - box.chunk_vertex + offset + i32(along == 1 && fine_edge_is_crossed(box, start, 0));
}

fn transition_row(box: BoxRecord, row: i32, writing: bool) -> vec2<i32> {
    let place = vec2(row / (2 * header().cells + 1), row % (2 * header().cells + 1));
    let offsets = vec2<i32>(rows[box.rows + row].zw);
    let side = box.face & 1;
    var counts = vec2(0);
    for (var along = 0; along < 2; along++) {
        if !fine_edge_is_crossed(box, place, along) { continue; }
        if writing {
            let t = crossing(fine_sample(box, place), fine_sample(box, place + unit(along).xy));
            let fine = place * EDGE_STEPS + unit(along).xy * t;
            let steps = on_face(box, CELL_STEPS * header().cells * side, fine * (CELL_STEPS / EDGE_STEPS / 2));
            put_steps(box.first_vertex + offsets.x + counts.x, steps);
        }
        counts.x++;
    }
    if ((place.x | place.y) & 1) != 0 || max(place.x, place.y) == 2 * header().cells { return counts; }
    var kind = 0;
    for (var bit = 0; bit < 9; bit++) { kind |= i32(fine_sample(box, place + vec2(bit % 3, bit / 3)) < 0) << u32(bit); }
    counts.y = transition_cases(kind, 0);
    for (var corner = 0; writing && corner < counts.y; corner++) {
        let at = box.first_corner + offsets.y + select(corner, counts.y - 1 - corner, side == 1);
        output[at] = transition_vertex(box, place, transition_cases(kind, corner + 1));
    }
    return counts;
}

fn any_row(box: BoxRecord, row: i32, writing: bool) -> vec2<i32> {
    if box.face == INTERIOR { return regular_row(box, row, writing); }
    return transition_row(box, row, writing);
}

@compute @workgroup_size(WORKGROUP)
fn pack_signs(@builtin(global_invocation_id) id: vec3<u32>) {
    let box = box_at(i32(id.y));
    if box.face != INTERIOR || i32(id.x) >= rows_of(box) { return; }
    let place = row_place(i32(id.x)) * vec3(1, 1, WORD_CELLS);
    var bits = Wide(0u);
    for (var bit = 0; bit < min(header().cells + 1 - place.z, 64); bit++) {
        let solid = u32(sample_at(box, place + vec3(0, 0, bit)) < 0) << (u32(bit) & 31u);
        bits |= select(Wide(0u, solid), Wide(solid, 0u), bit < 32);
    }
    rows[box.rows + i32(id.x)] = vec4(bits, 0u, 0u);
}

@compute @workgroup_size(WORKGROUP)
fn count_cells(@builtin(global_invocation_id) id: vec3<u32>) {
    let box = box_at(i32(id.y));
    if i32(id.x) >= rows_of(box) { return; }
    let counts = vec2<u32>(any_row(box, i32(id.x), false));
    rows[box.rows + i32(id.x)].z = counts.x;
    rows[box.rows + i32(id.x)].w = counts.y;
}

var<workgroup> sums: array<vec2<u32>, WORKGROUP>;

// One workgroup for each box.
@compute @workgroup_size(WORKGROUP)
fn scan(@builtin(global_invocation_id) id: vec3<u32>) {
    let box = box_at(i32(id.y));
    let share = (rows_of(box) + WORKGROUP - 1) / WORKGROUP;
    let first = box.rows + i32(id.x) * share;
    let end = min(first + share, box.rows + rows_of(box));
    var sum = vec2(0u);
    for (var row = first; row < end; row++) { sum += rows[row].zw; }
    sums[id.x] = sum;
    workgroupBarrier();
    sum = vec2(0u);
    for (var other = 0u; other < id.x; other++) { sum += sums[other]; }
    for (var row = first; row < end; row++) {
        let own = rows[row];
        rows[row] = vec4(own.xy, sum);
        sum += own.zw;
    }
    if i32(id.x) == WORKGROUP - 1 {
        atomicStore(&totals[2u * id.y], i32(sum.x));
        atomicStore(&totals[2u * id.y + 1u], i32(sum.y));
    }
}

@compute @workgroup_size(WORKGROUP)
fn write_cells(@builtin(global_invocation_id) id: vec3<u32>) {
    let box = box_at(i32(id.y));
    if i32(id.x) < rows_of(box) { _ = any_row(box, i32(id.x), true); }
}
