// Karst's leaves and grass. An instance's custom data is the ground's colour and a tint, and its alpha the daylight.
shader_type spatial;
render_mode cull_disabled, specular_disabled, diffuse_lambert;

#include "godot_plant.gdshaderinc"

uniform int surface = 0; // 0 for cards, 1 for solid leaves, 2 for grass
// Those of the grass layer, whose patches the blades share.
uniform float variation_scale = 90.0;
uniform float variation = 0.0;
uniform float mottle = 0.0;

varying vec3 albedo;
varying vec3 soft_normal;

void vertex() {
	vec3 place = to_karst(MODEL_MATRIX[3].xyz);
	float tint = INSTANCE_CUSTOM.a;
	vec3 normal = normalize(mat3(MODEL_MATRIX) * NORMAL);
	vec3 colour = COLOR.rgb;
	if (surface == 2) {
		vec3 ground = dot(INSTANCE_CUSTOM.rgb, vec3(1.0)) > 0.0 ? INSTANCE_CUSTOM.rgb : vec3(0.1, 0.145, 0.03);
		ground *= patch_shade(broad_noise(place, variation_scale) * variation, mottle_noise(place) * mottle);
		colour *= mix(vec3(1.0), ground * 1.35 / vec3(0.16, 0.27, 0.07), UV.x);
		colour *= tint * vec3(0.24, 0.14, 0.1) + vec3(0.88, 0.93, 0.95);
		colour /= max(max(max(colour.r, colour.g), colour.b) / 0.5, 1.0);
		colour *= mix(0.5, 1.1, ramp(VERTEX.y, 0.0, 0.3)); // blades shade each other's feet
		// Normals that point up light a meadow as its ground is lit.
		normal = normalize(normal + vec3(0.0, 1.3, 0.0));
	} else {
		float warmth = fractal(place / 45.0, 2, 0.5).x * 1.3 + tint - 0.5;
		colour *= exp2(warmth * vec3(0.75, 0.35, -0.05) + (fract(tint * 17.3) - 0.5) * 0.5);
		colour *= mix(vec3(0.6, 0.55, 0.4), vec3(1.0), ramp(VERTEX.y, 0.0, 1.2)); // low leaves lie in the shade of others
	}
	albedo = colour;
	soft_normal = mat3(VIEW_MATRIX) * normal;
	VERTEX = posed(VERTEX, UV2.x, tint, distance(MODEL_MATRIX[3].xyz, MAIN_CAM_INV_VIEW_MATRIX[3].xyz), TIME);
}

void fragment() {
	vec4 leaf = texture(pattern, UV);
	// Small mipmaps blur the leaves into the gaps, which would strip a far tree bare.
	vec2 texels = fwidth(UV) * vec2(textureSize(pattern, 0));
	float cover = leaf.a * (1.0 + 0.12 * log2(max(max(texels.x, texels.y), 1.0)));
	ALBEDO = surface == 2 ? albedo : albedo * TO_LINEAR(leaf.rgb);
	ALBEDO = FROM_LINEAR(ALBEDO);
	ALPHA = surface == 0 ? cover : 1.0;
	ALPHA_SCISSOR_THRESHOLD = 0.5;
	NORMAL = normalize(soft_normal);
	BACKLIGHT = surface == 2 ? vec3(0.25) : vec3(0.45, 0.45, 0.2);
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
	// Leaves and blades hide much of the sky from each other.
	AO = mix(cave_light, surface == 2 ? 0.8 : 0.6, COLOR.a);
}
