// The colour of Karst's leaves and grass at a vertex. Surface 2 is grass, which shares the patches of its ground.
$noise
float3 place = karst.mirrored(Position) / 100.0;
if ($surface < 2)
{
	float warmth = karst.fractal(place / 45.0, 2, 0.5).x * 1.3 + Tint - 0.5;
	return Colour * exp2(warmth * float3(0.75, 0.35, -0.05) + (frac(Tint * 17.3) - 0.5) * 0.5);
}
float3 ground = lerp(float3(0.1, 0.145, 0.03), Soil, step(0.0001, Soil.r + Soil.g + Soil.b));
ground *= karst.patch_shade(karst.broad_noise(place, $variation_scale) * $variation, karst.mottle_noise(place) * $mottle);
float3 blade = Colour * lerp(float3(1, 1, 1), ground * 1.35 / float3(0.16, 0.27, 0.07), Uv0.x);
blade *= Tint * float3(0.24, 0.14, 0.1) + float3(0.88, 0.93, 0.95);
return blade / max(max(max(blade.r, blade.g), blade.b) / 0.5, 1.0);
