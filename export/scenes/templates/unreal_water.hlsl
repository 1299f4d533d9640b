// Karst's water. Its ripples move with the flow, and it is clearer where it is shallow.
$noise
// The ground's own shader darkens with the depth of the sea, so that is only a thin veil.
float3 albedo = float3(0.004, 0.035, 0.06);
float murk = 0.3;
float foam = 0;
float shown = 1;
float3 ripples = 0;
if ($is_sea > 0)
{
	float3 swell = float3(Position.xy * float2(0.0025, 0.004), 0) + Seconds * float3(0.1, 0.2, 0.25);
	ripples = karst.fractal(swell, 4, 0.6) * 0.3;
}
else
{
	float depth = max(Uv1.x, 0.0);
	float steepness = Uv2.x;
	float speed = Uv2.y;
	float3 place = float3(Uv0.x - speed * Seconds, Uv0.y, Seconds * 0.25);
	ripples = karst.fractal(place * float3(0.9, 1.3, 1), 4, 0.6) * (steepness * 0.7 + speed * 0.2 + 0.13);
	float cover = max(steepness * 0.85, karst.ramp(depth, 0.4, 0.05) * (speed * 0.1 + 0.24));
	float bubbles = karst.fractal(place * float3(1.1, 1.5, 2), 4, 0.72).x + 0.5;
	foam = karst.ramp(cover * 0.48 + 0.27 - bubbles, 0, 0.14) * karst.ramp(cover, 0, 0.15);
	murk = 1.0 - 0.85 * exp(-1.05 * depth);
	shown = Uv1.y * karst.ramp(depth, 0, 0.12);
	albedo = lerp(float3(0.035, 0.1, 0.085), float3(0.006, 0.04, 0.06), karst.ramp(depth, 0.5, 6));
}
float3 facing = normalize(float3(ripples.xy, 1));
// Opacity dims reflections too, so it rises where they are strong.
float glancing = pow(saturate(1.0 - abs(dot(facing, ToCamera))), 3.0);
OutNormal = facing;
OutRoughness = lerp(0.09, 1.0, foam);
OutSpecular = 0.35;
OutOcclusion = lerp($cave_light, 1.0, max(Uv4.x, $is_sea));
OutOpacity = shown * lerp(murk, 1.0, max(glancing, foam));
return lerp(albedo, float3(0.58, 0.62, 0.63), foam);
