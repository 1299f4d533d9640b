// For the height stage, which finds the foot of the arch from these.
var<private> arch_centre: vec2<i32>;
var<private> arch_ground: i32;

fn place_arches(op: Step) {
    let params = ArchParams_at(op.params);
    let cell = corner_hashes(column_place(), params.sites, 0);
    let cell_hash = cell.hashes.x;
    if ((cell_hash >> 8u) & (ONE - 1)) >= params.probability { return; }
    let side = params.size * ARCH_SPACING;
    let spot = scramble(cell_hash + 1);
    let turn = scramble(cell_hash + 2);
    let u = mul_q24(cell.u - ONE / 2 - (spot >> 9u), side);
    let v = mul_q24(cell.v - ONE / 2 - ((spot << 12u) >> 9u), side);
    let heading = vec2((turn >> 16u) | 1, (turn << 12u) >> 16u);
    let a = div_q24(heading.x, hypot(heading.x, heading.y));
    let b = div_q24(heading.y, hypot(heading.x, heading.y));
    let radius = mul_q24(params.size, ONE / 2 + ((scramble(cell_hash + 3) >> 9u) & (ONE / 2 - 1)));
    let along = mul_q24(u, a) + mul_q24(v, b);
    let across = mul_q24(v, a) - mul_q24(u, b);
    if hypot(along, 2 * across) >= 2 * radius { return; }
    let rate = hypot(entry(params.sites, 0, COS), entry(params.sites, 0, SIN));
    let cos = div_q24(entry(params.sites, 0, COS), rate);
    let sin = div_q24(entry(params.sites, 0, SIN), rate);
    let centre = column_place() + vec2(mul_q24(v, sin) - mul_q24(u, cos), -mul_q24(u, sin) - mul_q24(v, cos));
    column[ARCH_RADIUS] = radius;
    column[ARCH_ALONG] = along;
    column[ARCH_ACROSS] = across;
    arch_centre = centre & vec2(-64);
    arch_ground = column[HEIGHT];
}

fn outside_arch(noise: i32, over: i32, radius: i32, along: i32, across: i32, natural: i32) -> i32 {
    let rise = clamp(over, 0, 2 * radius);
    let ring = hypot(hypot(along - (along >> 2u), rise) - radius + (radius >> 3u), across - (across >> 2u));
    let thickness = (radius >> 3u) + (clamp(radius - over, 0, radius) >> 3u) + mul_q24(noise, radius >> 4u);
    return ring - thickness + mul_q24(ONE - natural, radius);
}

fn add_arches(op: Step) {
    let radius = of_column(ARCH_RADIUS);
    let natural = of_column(UNFLATTENED);
    let foot = of_column(ARCH_FOOT);
    if radius == 0 || natural == 0 || !in_band(-radius >> 1u, foot + 2 * radius) { return; }
    let params = ArchParams_at(op.params);
    let noise = noise_3d(probe_place(), params.grain, 2 * params.grain, params.seed);
    let over = field_to_position(over_height()) - foot;
    let away = outside_arch(noise, over, radius, of_column(ARCH_ALONG), of_column(ARCH_ACROSS), natural);
    distance_here = min(distance_here, to_field(away));
}
