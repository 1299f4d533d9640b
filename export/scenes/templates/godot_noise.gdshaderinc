// Karst's Godot and Unity shaders have the same noise.
// Karst has Z up, and its patterns are worked out in its own axes.
vec3 to_karst(vec3 v) {
	return vec3(v.x, -v.z, v.y);
}

vec3 from_karst(vec3 v) {
	return vec3(v.x, v.z, -v.y);
}

// The Compatibility renderer gives a shader sRGB colours, and expects them back.
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
#define TO_LINEAR(colour) pow(colour, vec3(2.2))
#define FROM_LINEAR(colour) pow(max(colour, 0.0), vec3(1.0 / 2.2))
#else
#define TO_LINEAR(colour) (colour)
#define FROM_LINEAR(colour) (colour)
#endif

float ramp(float value, float zero, float one) {
	return clamp((value - zero) / (one - zero), 0.0, 1.0);
}

// Three numbers from 0 to 1 for a cell, by the pcg3d hash of Jarzynski and Olano (2020).
vec3 hash3(vec3 cell) {
	uvec3 v = uvec3(ivec3(cell) + 1000000) * 1664525u + 1013904223u;
	v.x += v.y * v.z;
	v.y += v.z * v.x;
	v.z += v.x * v.y;
	v = v ^ (v >> uvec3(16u));
	v.x += v.y * v.z;
	v.y += v.z * v.x;
	v.z += v.x * v.y;
	return vec3(v >> uvec3(8u)) / 16777216.0;
}

vec3 sheet_noise(vec3 cell, vec2 t) {
	vec3 south = mix(hash3(cell), hash3(cell + vec3(1.0, 0.0, 0.0)), t.x);
	vec3 north = mix(hash3(cell + vec3(0.0, 1.0, 0.0)), hash3(cell + vec3(1.0, 1.0, 0.0)), t.x);
	return mix(south, north, t.y) - 0.5;
}

// Three channels from -0.5 to 0.5.
vec3 noise2(vec2 place) {
	return sheet_noise(vec3(floor(place), 0.0), smoothstep(0.0, 1.0, fract(place)));
}

vec3 noise3(vec3 place) {
	vec3 cell = floor(place);
	vec3 t = smoothstep(0.0, 1.0, place - cell);
	return mix(sheet_noise(cell, t.xy), sheet_noise(cell + vec3(0.0, 0.0, 1.0), t.xy), t.z);
}

// Around 0, with about the grain and the strength of Blender's Noise Texture.
vec3 fractal(vec3 place, int octaves, float roughness) {
	vec3 total = vec3(0.0);
	float strength = 1.0;
	float most = 0.0;
	place *= 1.4;
	for (int octave = 0; octave < octaves; octave++) {
		total += noise3(place) * strength;
		most += strength;
		strength *= roughness;
		// Each octave is turned, so that their grids do not line up.
		place = vec3(place.x * 1.6 - place.y * 1.2, place.x * 1.2 + place.y * 1.6, place.z * 2.0) + 7.3;
	}
	return total * 0.72 / most;
}

// Patches far larger than any map, which hide its tiling.
vec3 broad_noise(vec3 place, float width) {
	return fractal(place * vec3(1.0, 1.0, 1.8) / width, 6, 0.68);
}

// Patches a few metres wide.
vec3 mottle_noise(vec3 place) {
	vec3 total = vec3(0.0);
	vec3 widths = vec3(9.0, 3.4, 1.2);
	for (int octave = 0; octave < 3; octave++) {
		float turn = 0.9 * float(octave + 1);
		vec2 way = vec2(cos(turn), sin(turn)) / widths[octave];
		total += 0.22 * noise2(vec2(dot(place, vec3(way, 0.6 * way.y)), dot(place, vec3(-way.y, way.x, 0.6 * way.x))));
	}
	return total;
}

// What the two noises multiply a colour by. Light patches are the drier, and so the warmer.
vec3 patch_shade(vec3 broad, vec3 fine) {
	vec3 large = broad.z * 3.0 + broad.x * vec3(1.7, 0.6, -0.5);
	return exp2(large + fine.z * vec3(2.9, 2.3, 2.2) + fine.x * vec3(1.0, 0.1, 0.3));
}
