// Operations change `point` and `climate`. Paint has no twin here: the CPU lays it for both backends.

var<private> point: array<i32, POINT_ROWS>;
var<private> climate: array<f32, CLIMATE_ROWS>;

fn point_place() -> vec2<i32> { return vec2(point[POINT_X], point[POINT_Y]); }

fn run_materials(box: BoxRecord) {
    for (var number = box.first_step; number < box.end_step; number++) { run_material_step(step_at(number)); }
}

// Exact on any GPU, since `one` is a power of two and the value has 24 bits at most.
fn to_float(value: i32, one: i32) -> f32 { return f32(value) * (1.0 / f32(one)); }
