// Karst's bark, rocks and dripstones.
// An instance's custom data is the ground's colour and a tint, and its alpha is the daylight.
shader_type spatial;
render_mode diffuse_lambert;

#include "godot_plant.gdshaderinc"

uniform int surface = 0; // 0 for bark, 1 for rock, 2 for calcite
uniform float rock_scale = 1.0;

varying flat vec4 custom;
varying vec3 place;
varying vec3 facing;

void vertex() {
	custom = INSTANCE_CUSTOM;
	place = VERTEX + INSTANCE_CUSTOM.a * 20.0;
	facing = NORMAL;
	VERTEX = posed(VERTEX, UV2.x, custom.a, distance(MODEL_MATRIX[3].xyz, MAIN_CAM_INV_VIEW_MATRIX[3].xyz), TIME);
}

void fragment() {
	float tint = custom.a;
	vec3 bark = texture(pattern, UV).rgb;
	bark = TO_LINEAR(bark);
	vec3 planes = pow(abs(facing) + 0.0001, vec3(6.0));
	vec3 uvw = place / rock_scale;
	vec3 rock = texture(pattern, uvw.zy).rgb * planes.x + texture(pattern, uvw.xz).rgb * planes.y;
	rock = (rock + texture(pattern, uvw.xy).rgb * planes.z) / dot(planes, vec3(1.0));
	rock = 2.0 * TO_LINEAR(rock);
	vec3 bumps = vec3(0.0);
	ROUGHNESS = 0.95;
	SPECULAR = 0.15;
	if (surface == 0) {
		ALBEDO = COLOR.rgb * bark * (tint * 0.4 + 0.8);
	} else if (surface == 1) {
		bumps = fractal(place * 14.0, 3, 0.8) * 0.7;
		float grain = bumps.x + 0.5;
		// A rock's U is 1 where soil stains it, and 2 on the mound at its foot.
		float is_mound = step(1.98, UV.x);
		float stain = ramp(max(UV.x, 0.0) * (grain * 9.0 - 3.5), 0.2, 0.8) * 0.7;
		float soil = dot(custom.rgb, vec3(1.0)) > 0.0 ? max(stain, is_mound) : 0.0;
		vec3 bare = COLOR.rgb * rock * (tint * 0.3 + 0.85) * (grain * 1.6 + 0.2);
		ALBEDO = mix(bare, custom.rgb * (grain * 1.2 + 0.45) * mix(0.65, 1.0, is_mound), soil);
	} else {
		vec3 runs = fractal(place * vec3(15.0, 1.05, 15.0), 3, 0.65);
		vec3 crust = fractal(place * vec3(16.0, 25.0, 16.0), 2, 0.65);
		float stain = ramp(tint * 0.14 + runs.x + 0.5, 0.56, 0.76);
		bumps = runs + crust * 0.5;
		ALBEDO = COLOR.rgb * mix(vec3(1.0), vec3(0.7, 0.53, 0.38), stain) * (fract(tint * 17.3) * 0.3 + crust.x * 0.6 + 0.85);
		ROUGHNESS = mix(0.42, 0.22, stain);
		SPECULAR = 0.5;
	}
	ALBEDO = FROM_LINEAR(ALBEDO);
	NORMAL = normalize(NORMAL + bumps * 1.5);
	AO = mix(cave_light, 1.0, COLOR.a);
}
