// Karst's water. Its ripples move with the flow, and it is clearer where it is shallow.
shader_type spatial;
render_mode blend_premul_alpha, cull_disabled;

#include "godot_noise.gdshaderinc"

// The ground's own shader darkens with the depth of the sea.
uniform bool is_sea = false;
uniform float cave_light : hint_range(0.0, 1.0) = 0.015;
uniform sampler2D behind : hint_screen_texture, filter_linear;
uniform sampler2D depths : hint_depth_texture, filter_nearest;

varying vec4 data; // foam, the speed of the ripples, and the velocity to the east and the north
varying float daylight;

void vertex() {
	data = CUSTOM0;
	daylight = CUSTOM1.x;
}

// How far a point lies behind what the screen shows there, after its place on the screen.
vec3 on_screen(vec3 point, mat4 projection, mat4 inverse_projection) {
	vec4 clip = projection * vec4(point, 1.0);
	vec2 uv = clip.xy / clip.w * 0.5 + 0.5;
	float stored = textureLod(depths, uv, 0.0).r;
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	vec4 seen = inverse_projection * vec4(vec3(uv, stored) * 2.0 - 1.0, 1.0);
#else
	vec4 seen = inverse_projection * vec4(uv * 2.0 - 1.0, stored, 1.0);
#endif
	return vec3(uv, seen.z / seen.w - point.z);
}

// Godot's own reflections leave out transparent surfaces, so the banks are looked for on the screen.
// The alpha is 0 where none is found.
vec4 banks_along(vec3 start, vec3 way, mat4 projection, mat4 inverse_projection) {
	float near = 0.0;
	float far = 0.5;
	for (int stride = 0; stride < 20; stride++) {
		vec3 found = on_screen(start + way * far, projection, inverse_projection);
		vec2 inside = min(found.xy, 1.0 - found.xy);
		if (start.z + way.z * far > 0.0 || min(inside.x, inside.y) < 0.0) {
			break;
		}
		if (found.z > 0.0 && found.z < far) {
			for (int halving = 0; halving < 5; halving++) {
				float middle = (near + far) * 0.5;
				vec3 closer = on_screen(start + way * middle, projection, inverse_projection);
				near = closer.z > 0.0 ? near : middle;
				far = closer.z > 0.0 ? middle : far;
				found = closer.z > 0.0 ? closer : found;
			}
			return vec4(textureLod(behind, found.xy, 0.0).rgb, ramp(min(found.y, 1.0 - found.y), 0.0, 0.06));
		}
		near = far;
		far *= 1.5;
	}
	return vec4(0.0);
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
	vec4 banks = banks_along(VERTEX, reflect(-VIEW, NORMAL), PROJECTION_MATRIX, INV_PROJECTION_MATRIX);
	// The sky that lights the ground is brighter than the one that is seen.
	SPECULAR = 0.3 * shown;
	RADIANCE = vec4(vec3(0.0), mix(1.0, mix(0.62, 1.0, banks.a), daylight));
	EMISSION = TO_LINEAR(banks.rgb) * banks.a * mirrored * (1.0 - foam) * shown;
	EMISSION = FROM_LINEAR(EMISSION);
	AO = mix(cave_light, 1.0, daylight);
	ALBEDO = FROM_LINEAR(ALBEDO * shown);
	ALPHA = shown * mix(mix(murk, 1.0, mirrored), 1.0, foam);
}
