#include "godot_noise.gdshaderinc"

uniform sampler2D pattern : source_color, filter_linear_mipmap_anisotropic;
uniform float wind : hint_range(0.0, 3.0) = 0.0;
uniform float view_distance = 100000.0; // the script sets this for each rule
uniform float cave_light : hint_range(0.0, 1.0) = 0.015;

// Instances give out one by one over the last part of their view distance, and each shrinks as it goes.
vec3 posed(vec3 corner, float sway, float tint, float away, float seconds) {
	float size = clamp(((1.0 - away / view_distance) / 0.3 - fract(tint * 31.7) * 0.8) * 5.0, 0.0, 1.0);
	float gust = sin(seconds * 1.7 + dot(corner, vec3(0.35, -0.08, -0.2)) + tint * 6.0);
	float flutter = sin(seconds * 7.0 + dot(corner, vec3(1.3, 0.9, -1.9)));
	return (corner + vec3(gust + flutter * 0.15, 0.0, flutter * 0.3) * sway * wind) * size;
}
