// Karst's solid models. The surface is 0 for bark, 1 for rock and 2 for calcite.
$noise
float3 place = karst.mirrored(Position) / 100.0;
float3 facing = normalize(Facing);
float3 albedo = Colour;
float3 bumps = 0;
OutRoughness = 0.95;
OutSpecular = 0.15;
if ($surface < 0.5)
{
	albedo *= Texture2DSample(Pattern, PatternSampler, Uv0).rgb * (Tint * 0.4 + 0.8);
}
else if ($surface < 1.5)
{
	float3 planes = pow(abs(facing) + 0.0001, 6.0);
	float3 uvw = place / $rock_scale;
	float3 rock = Texture2DSample(Pattern, PatternSampler, uvw.yz).rgb * planes.x;
	rock += Texture2DSample(Pattern, PatternSampler, uvw.xz).rgb * planes.y;
	rock += Texture2DSample(Pattern, PatternSampler, uvw.xy).rgb * planes.z;
	bumps = karst.fractal(place * 14.0, 3, 0.8) * 0.7;
	float grain = bumps.x + 0.5;
	albedo *= 2.0 * rock / (planes.x + planes.y + planes.z) * (Tint * 0.3 + 0.85) * (grain * 1.6 + 0.2);
	// A rock's U is 1 where soil stains it, and 2 on the mound at its foot.
	float is_mound = step(1.98, Uv0.x);
	float stain = karst.ramp(max(Uv0.x, 0.0) * (grain * 9.0 - 3.5), 0.2, 0.8) * 0.7;
	float soiled = max(stain, is_mound) * step(0.0001, Soil.r + Soil.g + Soil.b);
	albedo = lerp(albedo, Soil * (grain * 1.2 + 0.45) * lerp(0.65, 1.0, is_mound), soiled);
}
else
{
	bumps = karst.fractal(place * float3(15, 15, 1.05), 3, 0.65);
	float rust = karst.ramp(Tint * 0.14 + bumps.x + 0.5, 0.56, 0.76);
	albedo *= lerp(float3(1, 1, 1), float3(0.7, 0.53, 0.38), rust) * (frac(Tint * 17.3) * 0.3 + 0.85);
	OutRoughness = lerp(0.42, 0.22, rust);
	OutSpecular = 0.5;
}
OutNormal = normalize(facing + bumps * 1.5);
OutOcclusion = lerp($cave_light, 1.0, Daylight);
return albedo;
