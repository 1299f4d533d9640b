fn cut_section(op: Step) {
    let params = SectionParams_at(op.params);
    let offset = probe_place() - vec3(params.x, params.y, params.z);
    var inside = 1i << 30u;
    for (var axis = 0; axis < 3; axis++) {
        let level = mul_q24(offset.x, entry(params.axes, axis, 0)) + mul_q24(offset.y, entry(params.axes, axis, 1));
        inside = min(inside, entry(params.axes, axis, 3) - abs(level + mul_q24(offset.z, entry(params.axes, axis, 2))));
    }
    if inside > -params.rim { distance_here = max(distance_here, to_field(inside)); }
}
