// Karst's water. Its ripples move with the flow, and it is clearer where it is shallow.
shader_type spatial;
render_mode blend_premul_alpha, cull_disabled;

#include "godot_noise.gdshaderinc"

// The ground's own shader darkens with the depth of the sea.
uniform bool is_sea = false;
uniform float cave_light : hint_range(0.0, 1.0) = 0.015;

varying vec4 data; // foam, the speed of the ripples, and the velocity to the east and the north
varying float daylight;

void vertex() {
	data = CUSTOM0;
	daylight = CUSTOM1.x;
}

void fragment() {
	float depth = max(UV2.x, 0.0);
	float steepness = data.x;
	float speed = data.y;
	vec3 place = vec3(UV.x - speed * TIME, UV.y, TIME * 0.25);
	vec3 ripples;
	float murk = 0.12;
	float foam = 0.0;
	float shown = 1.0;
	ALBEDO = vec3(0.004, 0.035, 0.06) * murk;
	if (is_sea) {
		ripples = fractal(place * vec3(0.25, 0.4, 1.0) + TIME * vec3(0.1, 0.2, 0.0), 4, 0.6) * 0.3;
	} else {
		ripples = fractal(place * vec3(0.9, 1.3, 1.0), 4, 0.6) * (steepness * 0.7 + speed * 0.2 + 0.13);
		// Light passes down and up again, so less of the bed shows than the murk alone would leave.
		murk = 1.0 - exp(-1.05 * depth);
		float cover = max(steepness * 0.85, ramp(depth, 0.4, 0.05) * (speed * 0.1 + 0.24));
		float bubbles = fractal(place * vec3(1.1, 1.5, 2.0), 5, 0.72).x + 0.5;
		foam = ramp(cover * 0.48 + 0.27 - bubbles, 0.0, 0.14) * ramp(cover, 0.0, 0.15);
		shown = UV2.y * ramp(depth, 0.0, 0.12);
		vec3 body = mix(vec3(0.035, 0.1, 0.085), vec3(0.006, 0.04, 0.06), ramp(depth, 0.5, 6.0));
		ALBEDO = mix(body * (1.0 - exp(-0.45 * depth)), vec3(0.58, 0.62, 0.63), foam);
	}
	NORMAL = normalize(mat3(VIEW_MATRIX) * normalize(vec3(ripples.x, 1.0, ripples.y)));
	float mirrored = min(0.02 + pow(1.0 - abs(dot(NORMAL, VIEW)), 5.0), 0.5);
	ROUGHNESS = mix(0.09, 1.0, foam);
	SPECULAR = 0.35;
	// No reflection here knows of the banks, so the sky's is dimmed.
	AO = mix(cave_light, mix(0.6, 1.0, foam), daylight);
	PREMUL_ALPHA_FACTOR = shown;
	ALPHA = shown * mix(mix(murk, 1.0, mirrored), 1.0, foam);
}
