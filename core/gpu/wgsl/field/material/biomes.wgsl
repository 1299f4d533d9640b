fn weigh_biomes(op: Step) {
    let params = BiomeParams_at(op.params);
    let rain = mul_q24(fractal_2d(params.moisture_octaves, point_place()), MOISTURE_SWING);
    let moisture = clamp(params.wetness + rain, 0, SHARE);
    let warmth = params.warmth + mul_q24(fractal_2d(params.temperature_octaves, point_place()), TEMPERATURE_SWING);
    let temperature = clamp(warmth - mul_q24(point[POINT_Z], params.lapse), 0, SHARE);
    point[POINT_MOISTURE] = moisture;
    point[POINT_TEMPERATURE] = temperature;
    var claims = array(ONE, ONE, ONE, ONE);
    for (var row = 1; row < rows_in(params.ramps); row++) {
        let biome = entry(params.ramps, row, OWNER);
        let quantity = entry(params.ramps, row, QUANTITY);
        if quantity == POINT_NOISE { point[POINT_NOISE] = mask_noise(params.noises, biome, point_place()); }
        claims[biome] = narrowed(claims[biome], point[quantity], params.ramps, row);
    }
    let exposed = narrowed(ONE, point[DEPTH], params.ramps, 0);
    let snow = mul_q24(exposed, claims[SNOW]);
    let soil = mul_q24(exposed - snow, ONE - claims[ROCK]);
    let sand = mul_q24(soil, claims[SAND]);
    let grass = mul_q24(soil - sand, claims[GRASS]);
    climate[GRASS] = to_float(grass, ONE);
    climate[ROCK] = to_float(ONE - grass - sand - snow, ONE);
    climate[SAND] = to_float(sand, ONE);
    climate[SNOW] = to_float(snow, ONE);
    climate[MOISTURE] = to_float(moisture, SHARE);
    climate[TEMPERATURE] = to_float(temperature, SHARE);
}
