// One thread for each column of each grid. Operations change `column`.

var<private> column: array<i32, ROWS>;

fn column_place() -> vec2<i32> { return vec2(column[POS_X], column[POS_Y]); }

fn run_height_stages(box: BoxRecord) {
    var own: array<i32, ROWS> = column;
    // An arch needs the base at its centre too. That is a second turn, since a GPU compiler copies the whole of
    // the base into each call of it.
    for (var turn = 0; turn <= i32(own[ARCH_RADIUS] != 0); turn++) {
        for (var number = box.first_step; number < box.end_step; number++) {
            let op = step_at(number);
            run_base_step(op);
            if turn == 0 { run_height_step(op); }
        }
        if turn == 0 {
            own = column;
            column[POS_X] = arch_centre.x;
            column[POS_Y] = arch_centre.y;
        } else {
            own[ARCH_FOOT] = (column[HEIGHT] - arch_ground) >> u32(HEIGHT_SHIFT);
        }
    }
    column = own;
}

// Fills in the rows in field units, and gives the lattice heights that the surface stays between.
fn surface_bounds() -> vec2<i32> {
    let height = clamp(column[HEIGHT], -MAX_HEIGHT_METRES * HEIGHT_METRE, MAX_HEIGHT_METRES * HEIGHT_METRE);
    let level = clamp(wide_shift(scaled_down(height), 32u), -MAX_HEIGHT_VOXELS * VOXEL, MAX_HEIGHT_VOXELS * VOXEL);
    var over = to_field(mul_q24(column[OVERHANG_RANGE], column[UNFLATTENED]));
    let below = over + to_field(mul_q24(column[LEDGE_SPAN], column[UNFLATTENED]));
    if column[ARCH_RADIUS] != 0 { over = max(over, to_field(column[ARCH_FOOT] + 2 * column[ARCH_RADIUS])); }
    column[SURFACE_Z] = level;
    column[SOIL_TOP] = level - (below >> 1u) + Scale_at(0).offset;
    return vec2(level - below, level + over) >> vec2(10u);
}

@compute @workgroup_size(WORKGROUP)
fn run_heights(@builtin(global_invocation_id) id: vec3<u32>) {
    let box = box_at(i32(id.y));
    let count = box.nx * box.ny;
    let i = i32(id.x);
    if i >= count { return; }
    column[X] = box.grid_x + i / box.ny * box.stride;
    column[Y] = box.grid_y + i % box.ny * box.stride;
    column[POS_X] = to_position(column[X]);
    column[POS_Y] = to_position(column[Y]);
    run_height_stages(box);
    let bounds = surface_bounds();
    // Both only grow from the zeros that the buffer is cleared to.
    atomicMax(&totals[2u * id.y], BOUNDS_BIAS - bounds.x);
    atomicMax(&totals[2u * id.y + 1u], BOUNDS_BIAS + bounds.y);
    for (var row = 0; row < ROWS; row++) { columns[box.table + row * count + i] = column[row]; }
}
