// One thread for each sample of each box. Operations change `distance_here`.

// Row r of the sample's column is at `at + r * count`.
struct Probe { at: i32, count: i32, z: i32 }

var<private> probe: Probe;
var<private> distance_here: i32;

fn of_column(row: i32) -> i32 { return columns[probe.at + row * probe.count]; }

fn probe_place() -> vec3<i32> { return vec3(of_column(POS_X), of_column(POS_Y), to_position(probe.z)); }

// In field units.
fn over_height() -> i32 { return probe.z * VOXEL - of_column(SURFACE_Z); }

fn in_band(low: i32, high: i32) -> bool {
    return low < high && to_field(low) < over_height() && over_height() < to_field(high);
}

@compute @workgroup_size(WORKGROUP)
fn run_volume(@builtin(global_invocation_id) id: vec3<u32>) {
    let box = box_at(i32(id.y));
    let count = box.nx * box.ny;
    let i = i32(id.x);
    if i >= count * box.nz { return; }
    // Neighbouring threads are at one height, where they mostly take the same branches.
    let column = i % count;
    let layer = i / count;
    probe = Probe(box.table + column, count, box.bottom + layer * box.stride);
    for (var number = box.first_step; number < box.end_step; number++) { run_volume_step(step_at(number)); }
    samples[box.samples + column * box.nz + layer] = distance_here;
}
