// What every kernel can reach. shader_source.py declares the constants and records, and a `Name_at` to read each.
//
// DirectX 12's compiler cannot write to a vector's component by a variable index, so use an array for that.

@group(0) @binding(0) var<storage, read> code: array<Wide>;
@group(0) @binding(1) var<storage, read> batch: array<Wide>;
@group(0) @binding(2) var<storage, read> pool: array<i32>;
@group(0) @binding(3) var<storage, read_write> columns: array<i32>;
@group(0) @binding(4) var<storage, read_write> samples: array<i32>;
@group(0) @binding(5) var<storage, read_write> rows: array<vec4<u32>>;
@group(0) @binding(6) var<storage, read_write> totals: array<atomic<i32>>;
@group(0) @binding(7) var<storage, read_write> output: array<i32>;

// A table in the code is its number of rows, its number of columns, and its values.
fn rows_in(table: i32) -> i32 { return i32(code[table].x); }

fn wide_entry(table: i32, row: i32, at: i32) -> Wide { return code[table + 2 + row * i32(code[table + 1].x) + at]; }

fn entry(table: i32, row: i32, at: i32) -> i32 { return i32(wide_entry(table, row, at).x); }

// One of the 16-bit values that start at a word of the pool.
fn pool_short(address: i32, at: i32) -> i32 { return (pool[address + (at >> 1u)] << u32(16 - 16 * (at & 1))) >> 16u; }

fn header() -> DispatchHeader { return DispatchHeader_at(0); }

fn box_at(number: i32) -> BoxRecord { return BoxRecord_at(HEADER_WORDS + number * BOX_WORDS); }
