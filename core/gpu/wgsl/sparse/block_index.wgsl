// An operation's data is its pages: for each, the two words of its key and the address of its table.
// An address is a word of the pool, and 0 is none.

var<private> last_key: Wide;
var<private> last_pages: i32;
var<private> last_page: i32;

fn find_page(op: Step, key: Wide) -> i32 {
    var low = 0;
    var high = op.pages;
    while low < high {
        let middle = (low + high) >> 1u;
        let at = op.data + 3 * middle;
        let found = Wide(u32(pool[at]), u32(pool[at + 1]));
        if all(found == key) { return pool[at + 2]; }
        if found.y < key.y || (found.y == key.y && found.x < key.x) { low = middle + 1; } else { high = middle; }
    }
    return 0;
}

fn find_block(op: Step, kind: i32, place: vec3<i32>) -> i32 {
    let page = vec3<u32>((place >> vec3(7u)) + vec3(XY_BIAS, XY_BIAS, Z_BIAS));
    let key = Wide((page.x << 31u) | (page.y << 13u) | page.z, (u32(op.channel + kind) << 17u) | (page.x >> 1u));
    if any(key != last_key) || op.data != last_pages {
        last_key = key;
        last_pages = op.data;
        last_page = find_page(op, key);
    }
    if last_page == 0 { return 0; }
    let slot = (place >> vec3(4u)) & vec3(7);
    return pool[last_page + slot.x * 64 + slot.y * 8 + slot.z];
}
