// What every kernel can reach. World, Batch, Grid, Box and Cover are declared by layouts.py.

@group(0) @binding(0) var<storage, read> world: World;
@group(0) @binding(1) var<storage, read> batch: Batch;
@group(0) @binding(2) var<storage, read> pool: array<i32>;
@group(0) @binding(3) var<storage, read_write> columns: array<i32>;
@group(0) @binding(4) var<storage, read_write> samples: array<i32>;
@group(0) @binding(5) var<storage, read_write> rows: array<vec4<u32>>;
@group(0) @binding(6) var<storage, read_write> totals: array<atomic<i32>>;
@group(0) @binding(7) var<storage, read_write> output: array<i32>;

// A table in `world.tail` is its number of rows, the words in a row, and the rows.
fn rows_in(table: i32) -> i32 { return world.tail[table]; }

fn entry(table: i32, row: i32, column: i32) -> i32 { return world.tail[table + 2 + row * world.tail[table + 1] + column]; }

fn wide_entry(table: i32, row: i32, column: i32) -> Wide {
    return Wide(u32(entry(table, row, 2 * column)), u32(entry(table, row, 2 * column + 1)));
}

fn short_entry(table: i32, row: i32, column: i32) -> i32 { return entry(table, row, 2 * column); }

fn listed_wide(at: i32) -> Wide { return Wide(u32(batch.tail[at]), u32(batch.tail[at + 1])); }

fn scaled_up(lattice: i32) -> Wide {
    return wide_add(wide_mul(wide(lattice), wide_entry(world.scale, 0, 0)), Wide(1u << 19u, 0u));
}

fn to_position(lattice: i32) -> i32 { return wide_shift(scaled_up(lattice), 20u); }

// From field units, which are 1/1024 of the lattice's.
fn field_to_position(value: i32) -> i32 { return wide_shift(scaled_up(value), 30u); }

fn to_field(position: i32) -> i32 { return wide_shift(wide_mul(wide(position), wide_entry(world.scale, 0, 1)), 28u); }
