// Karst's ground: every layer of the palette, mapped from three sides and blended by height.
shader_type spatial;
render_mode diffuse_lambert;

#include "godot_noise.gdshaderinc"

// If you move the level, put its position here, so that the shore, the beds of rock and the photo go with it.
uniform vec3 level_position;
uniform sampler2DArray colour_maps : source_color, filter_linear_mipmap_anisotropic; // albedo and height
uniform sampler2DArray surface_maps : filter_linear_mipmap_anisotropic; // normal, occlusion and roughness

group_uniforms palette;
uniform float blend_sharpness = 3.0;
uniform float height_blend = 0.5;
uniform float triplanar_sharpness = 8.0;
uniform float variation_scale = 90.0;
uniform float sea_level = -1000000000.0;
uniform float wet_band = 0.0;
uniform float surf = 0.0;
// How much of the sky's light is left deep in a cave.
uniform float cave_light : hint_range(0.0, 1.0) = 0.015;

group_uniforms layers;
uniform int layer_count = 0;
uniform vec4 layer_maps[17]; // repeats a metre, roughness, normal strength, occlusion strength
uniform vec4 layer_tints[17]; // tint, height strength
uniform vec4 layer_patches[17]; // variation, mottle, and the direction in which its border frays
uniform vec4 layer_places[17]; // vertex channel, slice, facets, and 1 for two scales plus 2 for beds
uniform vec4 layer_means[17]; // mean albedo, and 1 if the photo tints it

group_uniforms photo;
uniform sampler2D photo_map : source_color, filter_linear_mipmap_anisotropic, repeat_disable;
uniform float photo_strength : hint_range(0.0, 1.0) = 0.0;
uniform float photo_brightness = 1.0;
uniform vec4 photo_box = vec4(0.0, 0.0, 1.0, 1.0); // west, south, east, north
uniform float photo_edge = 1.0;
uniform float photo_fray = 0.0;
uniform vec2 photo_upness = vec2(0.6, 0.8); // of the normal, where it starts to show and where it is whole

group_uniforms beds;
uniform vec3 beds_dip;
uniform vec3 beds_fold_x;
uniform vec3 beds_fold_y;
uniform vec3 beds_fold_start;
uniform vec3 beds_fold_height;
uniform vec3 beds_formation_start;
uniform vec3 beds_bed_start;
uniform float beds_rate;
uniform float beds_bands;
uniform float beds_stains;

varying vec3 place;
varying vec3 facing;
varying vec4 channels_6;
varying vec4 channels_10;
varying vec4 channels_14;

void vertex() {
	place = to_karst((MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz - level_position);
	facing = to_karst(MODEL_NORMAL_MATRIX * NORMAL);
	channels_6 = CUSTOM0;
	channels_10 = CUSTOM1;
	channels_14 = CUSTOM2;
}

vec3 waves(vec3 turns) {
	return smoothstep(0.0, 1.0, abs(fract(turns) * 2.0 - 1.0)) * 2.0 - 1.0;
}

// The bands of the beds line up with the ledges of the mesh. Stains run down the cliffs.
vec3 bed_shade(vec3 p, vec3 normal) {
	vec3 folds = waves(p.x * beds_fold_x + p.y * beds_fold_y + beds_fold_start);
	float turns = (dot(p, beds_dip) + dot(folds, beds_fold_height)) * beds_rate;
	float formation = dot(waves(turns * vec3(9.0, 23.0, 4.0) + beds_formation_start), vec3(0.5, 0.42, 0.2));
	float bed = dot(waves(turns * vec3(79.0, 128.0, 203.0) + beds_bed_start), vec3(0.7, 0.62, 0.5));
	vec3 bands = (0.6 - ramp(formation * 0.5 + bed, -0.5, 0.5)) * vec3(-0.3, -0.62, -0.9);
	bands += (0.5 - clamp(formation * 1.7 + 0.5, 0.0, 1.0)) * vec3(0.1, -0.35, -0.7);
	bands += (noise2(vec2(turns * 260.0, 0.0)).x + noise2(vec2(turns * 900.0, 1.0)).x) * 0.25 * vec3(0.9, 1.1, 1.3);
	float streaks = 0.5 + mix(fractal(p / vec3(9.0, 9.0, 85.0), 5, 0.62).x, fractal(p / 55.0, 2, 0.5).x, 0.42);
	vec3 stains = ramp(streaks, 0.47, 0.555) * vec3(-2.35, -2.2, -2.0) + ramp(streaks, 0.46, 0.39) * vec3(0.3, -0.12, -0.8);
	return exp2(bands * beds_bands + stains * beds_stains * ramp(abs(normal.z), 0.95, 0.6));
}

// Far rock breaks into blocks. This gives a face's tilt to the side and upwards, and its doublings of light.
vec3 facet_at(vec3 p, float away) {
	vec3 total = vec3(0.0);
	vec3 shift = vec3(0.0);
	float width = 58.0;
	for (int size = 0; size < 4; size++) {
		p = vec3(dot(p, vec3(0.8, 0.55, 0.12)), dot(p, vec3(-0.55, 0.8, -0.12)), dot(p, vec3(0.1, -0.1, 1.0)));
		vec3 among = p * vec3(1.0, 1.0, 0.3 + 0.2 * float(size)) / width + shift;
		shift = hash3(floor(among));
		vec3 opening = max(fract(shift * 17.0) * 2.0 - 1.0, 0.001) * 0.2;
		float cleft = ramp(dot(max(1.0 - fract(among) / opening, 0.0), vec3(1.0)), 0.0, 0.5);
		vec3 face = (shift - 0.5) * vec3(1.0, 1.0, 0.6) - vec3(0.0, 0.0, 2.2 * cleft);
		total += face * smoothstep(6.0 * width, 24.0 * width, away) * 0.7;
		width *= 0.365;
	}
	return total;
}

vec2 on_plane(vec3 v, int plane) {
	return (plane == 0 ? v.yz : plane == 1 ? v.xz : v.xy) * vec2(1.0, -1.0);
}

float foam_at(float depth, vec3 broad, vec3 fine) {
	if (surf <= 0.0 || depth <= 0.0) {
		return 0.0;
	}
	float outward = depth / surf;
	float lace = cos(broad.x * 14.0 + outward * 17.0) * 0.3 + fine.x * 2.5 + broad.y * 1.5;
	return ramp(lace - outward * 0.6, -0.2, 0.15) * ramp(outward, 1.0, 0.7);
}

// The photo replaces the layers' mean colour, and their detail stays.
vec3 under_photo(vec3 colour, vec4 mean, vec2 at, vec2 fine, float upness, float daylight) {
	vec2 size = photo_box.zw - photo_box.xy;
	vec2 offset = at - photo_box.xy;
	vec2 uv = (offset + fine * photo_fray) / size;
	vec4 seen = texture(photo_map, vec2(uv.x, 1.0 - uv.y));
	vec2 inside = smoothstep(0.0, photo_edge, min(offset, size - offset));
	float cover = seen.a * inside.x * inside.y * smoothstep(photo_upness.x, photo_upness.y, upness);
	cover *= photo_strength * mean.a * ramp(daylight, 0.6, 1.0);
	vec3 luminance = vec3(0.2126, 0.7152, 0.0722);
	vec3 own = colour + 0.004;
	vec3 usual = mean.rgb + 0.004;
	vec3 detail = mix(vec3(dot(own, luminance) / dot(usual, luminance)), own / usual, 0.35);
	return mix(colour, min(TO_LINEAR(seen.rgb) * photo_brightness * detail, 0.9), cover);
}

void fragment() {
	float weights[18] = {
		COLOR.r, COLOR.g, COLOR.b, COLOR.a, UV2.x, UV2.y,
		channels_6.x, channels_6.y, channels_6.z, channels_6.w,
		channels_10.x, channels_10.y, channels_10.z, channels_10.w,
		channels_14.x, channels_14.y, channels_14.z, channels_14.w
	};
	vec3 normal = normalize(facing);
	vec3 planes = pow(abs(normal) + 0.0001, vec3(triplanar_sharpness));
	planes = max(planes / dot(planes, vec3(1.0)) - 0.01, 0.0);
	planes /= dot(planes, vec3(1.0));
	vec3 along_x = dFdx(place);
	vec3 along_y = dFdy(place);
	vec3 broad = broad_noise(place, variation_scale);
	vec3 fine = mottle_noise(place);
	vec3 drift = noise3(place * 2.8 / variation_scale) * variation_scale * 0.16;

	// Sums over the layers, each by its share. Shares are kept as logarithms, less the greatest so far.
	vec4 colour = vec4(0.0); // with roughness
	vec4 across = vec4(0.0); // the normal maps' red on each plane, and variation
	vec4 upward = vec4(0.0); // their green, and mottle
	vec4 mean = vec4(0.0);
	float total = 0.0;
	float greatest = -1000.0;
	for (int layer = 0; layer < layer_count; layer++) {
		vec4 places = layer_places[layer];
		float weight = weights[int(places.x)];
		if (weight < 0.006) {
			continue;
		}
		vec4 maps = layer_maps[layer];
		vec4 patches = layer_patches[layer];
		vec4 albedo = vec4(0.0);
		vec2 matt = vec2(0.0);
		vec3 u = vec3(0.0);
		vec3 v = vec3(0.0);
		for (int plane = 0; plane < 3; plane++) {
			if (planes[plane] <= 0.0) {
				continue;
			}
			vec2 uv = (on_plane(place, plane) + drift.xy * vec2(1.0, -1.0) * patches.x) * maps.x;
			vec2 dx = on_plane(along_x, plane) * maps.x;
			vec2 dy = on_plane(along_y, plane) * maps.x;
			vec4 first = textureGrad(colour_maps, vec3(uv, places.y), dx, dy);
			first.rgb = TO_LINEAR(first.rgb);
			vec4 second = textureGrad(surface_maps, vec3(uv, places.y), dx, dy);
			if (mod(places.w, 2.0) > 0.5) {
				vec3 far = vec3(uv / 9.3, places.y);
				vec3 far_albedo = textureGrad(colour_maps, far, dx / 9.3, dy / 9.3).rgb;
				first.rgb = mix(first.rgb, TO_LINEAR(far_albedo), 0.6);
				second.rgb = mix(second.rgb, textureGrad(surface_maps, far, dx / 9.3, dy / 9.3).rgb, 0.6);
			}
			albedo += first * planes[plane];
			matt += second.ba * planes[plane];
			u[plane] = (second.r - 0.502) * 2.0 * maps.z;
			v[plane] = (second.g - 0.502) * 2.0 * maps.z;
		}
		albedo.rgb *= layer_tints[layer].rgb * mix(1.0, matt.x, maps.w);
		float height = (albedo.a - 0.5) * layer_tints[layer].a + dot((fine * patches.y + broad).xy, patches.zw);
		if (places.w > 1.5) {
			albedo.rgb *= bed_shade(place, normal);
		}
		if (places.z > 0.0) {
			vec3 facet = facet_at(place + broad * 38.0 + fine * 7.0, length(VERTEX)) * places.z;
			albedo.rgb *= exp2(facet.z);
			u += facet.x * 0.65;
			v += facet.y * 0.65;
			height -= facet.y * 1.8;
		}
		float rank = (log(weight) + height * height_blend * 4.0) * blend_sharpness;
		float kept = exp(min(greatest - rank, 0.0));
		float share = exp(min(rank - greatest, 0.0));
		greatest = max(greatest, rank);
		colour = colour * kept + vec4(albedo.rgb, min(matt.y * maps.y, 1.0)) * share;
		across = across * kept + vec4(u, patches.x) * share;
		upward = upward * kept + vec4(v, patches.y) * share;
		mean = mean * kept + layer_means[layer] * share;
		total = total * kept + share;
	}
	colour = total > 0.0 ? colour / total : vec4(0.2, 0.2, 0.2, 1.0);
	across /= max(total, 0.001);
	upward /= max(total, 0.001);
	colour.rgb *= patch_shade(broad * across.a, fine * upward.a);
	if (photo_strength > 0.0) {
		colour.rgb = under_photo(colour.rgb, mean / max(total, 0.001), place.xy, fine.xy, normal.z, weights[4]);
	}

	vec3 bumped = normal + broad * across.a * ramp(normal.z, 1.05, 0.6) * 1.8 + fine * upward.a * vec3(0.8, 0.8, 0.0);
	vec3 upright = sqrt(max(1.0 - across.xyz * across.xyz - upward.xyz * upward.xyz, 0.04));
	vec3 red = across.xyz * planes;
	vec3 green = upward.xyz * planes;
	bumped = normalize(bumped) * (1.0 - planes * (1.0 - upright));
	bumped += vec3(red.y + red.z, red.x + green.z, green.x + green.y);

	float above_sea = place.z - sea_level;
	float wet = wet_band > 0.0 ? ramp(broad.x * 2.0 + above_sea / wet_band, 1.0, 0.55) * ramp(above_sea, -2.0, 0.0) : 0.0;
	float depth = max(-above_sea, 0.0);
	vec3 seen = mix(vec3(0.004, 0.035, 0.075), colour.rgb * mix(1.0, 0.5, wet), exp(depth * vec3(-0.34, -0.11, -0.07)));
	ALBEDO = mix(seen, vec3(0.58, 0.62, 0.63), foam_at(depth, broad, fine));
	ALBEDO = FROM_LINEAR(ALBEDO);
	ROUGHNESS = mix(colour.a, 0.35, wet);
	SPECULAR = 0.15;
	NORMAL = normalize((VIEW_MATRIX * vec4(from_karst(bumped), 0.0)).xyz);
	AO = mix(cave_light, 1.0, weights[4]);
}
