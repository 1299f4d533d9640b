// Karst's sky. It follows the first sun, so turning that changes the time of day.
shader_type sky;

#include "godot_noise.gdshaderinc"

uniform float cloud : hint_range(0.0, 1.0) = 0.35;
// The sky lights the ground more than it seems to, which stands in for light that has bounced.
uniform float fill : hint_range(0.0, 4.0) = 1.4;

vec4 clouds_at(vec3 direction, vec3 sun, vec3 sunlight, vec3 haze) {
	vec2 overhead = direction.xz / (direction.y + 0.11);
	vec3 place = vec3(overhead / 0.85, 0.5);
	float threshold = mix(0.76, 0.2, pow(cloud, 0.8)) + fractal(place * 0.23, 1, 0.0).x * 0.3 - 0.5;
	float depth = fractal(place, 7, 0.58).x * 1.2 - threshold;
	vec3 towards = vec3(sun.xz * 0.1 - normalize(overhead) * 0.07, 0.0);
	float shade = ramp(depth * 0.4 + fractal(place + towards, 4, 0.55).x * 1.2 - threshold, -0.03, 0.26);
	vec3 ambient = mix(haze, vec3(dot(haze, vec3(0.33))), 0.4) * mix(0.85, 0.6, ramp(depth, 0.05, 0.45));
	float cover = pow(ramp(depth, 0.0, 0.13), 1.3) * ramp(direction.y, 0.005, 0.09);
	return vec4(sunlight * 0.6 * mix(1.0, 0.1, shade) + ambient, cover);
}

void sky() {
	vec3 sun = LIGHT0_ENABLED ? LIGHT0_DIRECTION : vec3(0.0, 1.0, 0.0);
	float height = max(sun.y, 0.0);
	float overcast = smoothstep(0.6, 1.0, cloud);
	float gain = 1.2 * pow(0.22 + 1.7 * height, -0.8) * exp(22.0 * clamp(-sun.y, 0.0, 0.08));
	float air_mass = 1.0 / (height + 0.05 * exp(-11.0 * height));
	vec3 sunlight = exp(-air_mass * vec3(0.045, 0.095, 0.185)) * gain;
	sunlight *= smoothstep(-0.03, 0.01, sun.y) * (1.0 - 0.93 * overcast);
	float brightness = pow(height + 0.012, 0.62) * exp(min(sun.y, 0.0) * 30.0) * 1.65 * gain;
	vec3 haze = mix(vec3(0.74, 0.66, 0.76), vec3(0.47, 0.64, 0.77), smoothstep(0.0, 0.17, sun.y));
	haze = mix(haze, vec3(0.85), overcast * 0.8) * brightness * 0.85 + vec3(0.006, 0.01, 0.02);
	vec3 zenith = vec3(0.055, 0.17, 0.36) * brightness + vec3(0.004, 0.007, 0.016);

	float facing = dot(EYEDIR, sun) * 0.5 + 0.5;
	vec3 colour = mix(zenith, haze, exp(-max(EYEDIR.y, 0.0) * 4.2));
	colour += sunlight * (pow(facing, 5.0) * 0.06 + pow(facing, 48.0) * 0.2);
	if (!AT_CUBEMAP_PASS) {
		float off_sun = distance(EYEDIR, sun);
		colour += sunlight * (ramp(off_sun, 0.008, 0.006) * 60.0 + exp(off_sun * -22.0) * 0.9);
	}
	if (EYEDIR.y > 0.0) {
		vec4 clouds = clouds_at(normalize(EYEDIR + vec3(0.00001, 0.0, 0.0)), sun, sunlight, haze);
		colour = mix(colour, clouds.rgb, clouds.a);
	} else {
		colour = mix(colour, dot(haze, vec3(0.33)) * vec3(0.2, 0.23, 0.17), ramp(EYEDIR.y, 0.0, -0.25));
	}
	if (AT_CUBEMAP_PASS) {
		colour = mix(colour, dot(colour, vec3(0.33)) * vec3(1.12, 0.98, 0.85), 0.36) * fill;
	}
	COLOR = FROM_LINEAR(colour);
}
