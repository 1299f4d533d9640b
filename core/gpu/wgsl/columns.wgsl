// The twin of core/field/columns.py: one thread for each column of each grid.

struct Arch { radius: i32, along: i32, across: i32, centre: vec2<i32> }

fn find_arch(place: vec2<i32>) -> Arch {
    let table = world.arch_sites;
    let cell = corner_hashes(place, table, 0);
    let cell_hash = cell.hashes.x;
    if ((cell_hash >> 8u) & (ONE - 1)) >= world.arch_probability { return Arch(); }
    let side = world.arch_size * ARCH_SPACING;
    let spot = scramble(cell_hash + 1);
    let turn = scramble(cell_hash + 2);
    let u = mul_q24(cell.u - ONE / 2 - (spot >> 9u), side);
    let v = mul_q24(cell.v - ONE / 2 - ((spot << 12u) >> 9u), side);
    let heading = vec2((turn >> 16u) | 1, (turn << 12u) >> 16u);
    let a = div_q24(heading.x, hypot(heading.x, heading.y));
    let b = div_q24(heading.y, hypot(heading.x, heading.y));
    let radius = mul_q24(world.arch_size, ONE / 2 + ((scramble(cell_hash + 3) >> 9u) & (ONE / 2 - 1)));
    let along = mul_q24(u, a) + mul_q24(v, b);
    let across = mul_q24(v, a) - mul_q24(u, b);
    if hypot(along, 2 * across) >= 2 * radius { return Arch(); }
    let rate = hypot(short_entry(table, 0, COS), short_entry(table, 0, SIN));
    let cos = div_q24(short_entry(table, 0, COS), rate);
    let sin = div_q24(short_entry(table, 0, SIN), rate);
    let centre = place + vec2(mul_q24(v, sin) - mul_q24(u, cos), -mul_q24(u, sin) - mul_q24(v, cos));
    return Arch(radius, along, across, centre & vec2(-64));
}

// The height and how natural it is, after the surface edits on the sheets whose bits are set.
fn edit_height(sheets: i32, place: vec2<i32>, height: i32) -> vec2<i32> {
    var edited = vec2(height, ONE);
    for (var sheet = SHEETS - 1; sheet >= 0; sheet--) {
        if ((sheets >> u32(sheet)) & 1) != 0 {
            let keep = ONE - tile_value(sheet * KINDS_PER_SHEET + FADE, place);
            edited = vec2(wide_shift(product(edited.x, keep), 24u), wide_shift(product(edited.y, keep), 24u));
            edited.x += tile_value(sheet * KINDS_PER_SHEET + ADD, place);
        }
    }
    return edited;
}

@compute @workgroup_size(WORKGROUP)
fn survey(@builtin(global_invocation_id) id: vec3<u32>) {
    let grid = grid_at(i32(id.y));
    let count = grid.nx * grid.ny;
    let i = i32(id.x);
    if i >= count { return; }
    let lattice = vec2(grid.x + i / grid.ny * grid.stride, grid.y + i % grid.ny * grid.stride);
    let place = vec2(to_position(lattice.x), to_position(lattice.y));
    var arch = Arch();
    if world.arch_probability != 0 { arch = find_arch(place); }
    // One call for both, since a GPU compiler copies the whole of it into each.
    var reliefs = array<vec2<i32>, 2>();
    for (var turn = 0; turn <= i32(arch.radius != 0); turn++) {
        reliefs[turn] = relief_height(select(place, arch.centre, turn == 1));
    }
    let steepness = reliefs[0].y;
    var height = reliefs[0].x;
    if world.detail != 0 {
        height += mul_q24(mul_q24(fractal_2d(world.detail_octaves, place), world.detail), ONE / 2 + 2 * steepness);
    }
    let foot = select(0, (reliefs[1].x - height) >> 4u, arch.radius != 0);
    let bulge = mul_q24(clamp(4 * steepness - ONE, 0, 3 * ONE), world.overhang);
    let edited = edit_height(grid.sheets, place, height);

    let limited = clamp(edited.x, -MAX_HEIGHT_METRES * HEIGHT_METRE, MAX_HEIGHT_METRES * HEIGHT_METRE);
    let voxels = wide_shift(wide_mul(wide(limited), wide_entry(world.scale, 0, 1)), 32u);
    let level = clamp(voxels, -MAX_HEIGHT_VOXELS * VOXEL, MAX_HEIGHT_VOXELS * VOXEL);
    let below = to_field(mul_q24(bulge, edited.y));
    let over = select(below, max(below, to_field(foot + 2 * arch.radius)), arch.radius != 0);
    // Both bounds only grow from the zeros that the buffer is cleared to.
    atomicMax(&totals[2u * id.y], 2 * MAX_HEIGHT_VOXELS - ((level - below) >> 10u));
    atomicMax(&totals[2u * id.y + 1u], 2 * MAX_HEIGHT_VOXELS + ((level + over) >> 10u));

    let at = grid.table + i;
    columns[at + X * count] = lattice.x;
    columns[at + Y * count] = lattice.y;
    columns[at + POS_X * count] = place.x;
    columns[at + POS_Y * count] = place.y;
    columns[at + UNFLATTENED * count] = edited.y;
    columns[at + OVERHANG_RANGE * count] = bulge;
    columns[at + ARCH_RADIUS * count] = arch.radius;
    columns[at + ARCH_ALONG * count] = arch.along;
    columns[at + ARCH_ACROSS * count] = arch.across;
    columns[at + ARCH_FOOT * count] = foot;
    columns[at + SURFACE_Z * count] = level;
    columns[at + SOIL_TOP * count] = level - (below >> 1u) + short_entry(world.scale, 0, 2);
}
