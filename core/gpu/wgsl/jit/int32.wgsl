// With the 64-bit arithmetic that WGSL lacks.

alias Wide = vec2<u32>; // the low word, then the high

fn wide(a: i32) -> Wide { return Wide(u32(a), u32(a >> 31u)); }

fn wide_add(a: Wide, b: Wide) -> Wide {
    let low = a.x + b.x;
    return Wide(low, a.y + b.y + u32(low < a.x));
}

fn wide_sub(a: Wide, b: Wide) -> Wide { return Wide(a.x - b.x, a.y - b.y - u32(a.x < b.x)); }

fn wide_mul(a: Wide, b: Wide) -> Wide {
    let x = vec2(a.x & 0xFFFFu, a.x >> 16u);
    let y = vec2(b.x & 0xFFFFu, b.x >> 16u);
    let first = x.y * y.x + ((x.x * y.x) >> 16u);
    let second = x.x * y.y + (first & 0xFFFFu);
    return Wide(a.x * b.x, x.y * y.y + (first >> 16u) + (second >> 16u) + a.x * b.y + a.y * b.x);
}

fn product(a: i32, b: i32) -> Wide { return wide_mul(wide(a), wide(b)); }

// The low word of a >> bits, for 0 < bits < 64.
fn wide_shift(a: Wide, bits: u32) -> i32 {
    if bits >= 32u { return i32(a.y) >> (bits & 31u); }
    return i32((a.x >> bits) | (a.y << (32u - bits)));
}

fn wide_float(a: Wide) -> f32 { return f32(i32(a.y + (a.x >> 31u))) * 4294967296.0 + f32(i32(a.x)); }

fn mul_q24(a: i32, b: i32) -> i32 {
    return (a >> 12u) * (b >> 12u) + (((a >> 12u) * (b & 4095) + (b >> 12u) * (a & 4095)) >> 12u);
}

// Rounded down, for positive numbers and a result that fits.
// Floats only guess. The integer remainders decide, so every GPU gives the same answer.
fn wide_div(top: Wide, bottom: i32) -> i32 {
    var guess = i32(min(wide_float(top) / f32(bottom), 2147483520.0));
    guess += i32(floor(wide_float(wide_sub(top, product(guess, bottom))) / f32(bottom)));
    let left = i32(top.x) - guess * bottom;
    return guess + i32(left >= bottom) - i32(left < 0);
}

fn div_q24(a: i32, b: i32) -> i32 {
    let top = u32(abs(a));
    let quotient = wide_div(Wide(top << 24u, top >> 8u), abs(b));
    return select(quotient, -quotient, (a < 0) != (b < 0));
}

fn hypot(a: i32, b: i32) -> i32 {
    var guess = max(i32(sqrt(f32(a) * f32(a) + f32(b) * f32(b)) + 0.5), 1);
    let rest = wide_sub(wide_add(product(a, a), product(b, b)), product(guess, guess));
    guess += i32(floor(wide_float(rest) / (2.0 * f32(guess)) + 0.25));
    return guess + ((a * a + b * b - guess * guess) >> 31u);
}

fn modulo(a: i32, b: i32) -> i32 {
    let rest = i32(u32(abs(a)) % u32(b));
    return select(rest, b - rest, a < 0 && rest != 0);
}
