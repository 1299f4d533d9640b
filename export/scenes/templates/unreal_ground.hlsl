// Karst's ground: every layer of the palette, mapped from three sides and blended by height.
$noise
float3 place = karst.mirrored(Position) / 100.0;
float3 along_x = karst.mirrored(PositionDx) / 100.0;
float3 along_y = karst.mirrored(PositionDy) / 100.0;
float3 facing = normalize(karst.mirrored(Facing));
float3 planes = pow(abs(facing) + 0.0001, $triplanar_sharpness);
planes = max(planes / (planes.x + planes.y + planes.z) - 0.01, 0.0);
planes /= planes.x + planes.y + planes.z;
float3 broad = karst.broad_noise(place, $variation_scale);
float3 fine = karst.mottle_noise(place);
float2 drift = karst.solid_noise(place * 2.8 / $variation_scale).xy * $variation_scale * float2(0.16, -0.16);

// The bands of the beds line up with the ledges of the mesh. Stains run down the cliffs.
float3 folds = karst.waves(place.x * $beds_fold_x + place.y * $beds_fold_y + $beds_fold_start);
float turns = (dot(place, $beds_dip) + dot(folds, $beds_fold_height)) * $beds_rate;
float formation = dot(karst.waves(turns * float3(9, 23, 4) + $beds_formation_start), float3(0.5, 0.42, 0.2));
float bed = dot(karst.waves(turns * float3(79, 128, 203) + $beds_bed_start), float3(0.7, 0.62, 0.5));
float3 bands = (0.6 - karst.ramp(formation * 0.5 + bed, -0.5, 0.5)) * float3(-0.3, -0.62, -0.9);
bands += (0.5 - saturate(formation * 1.7 + 0.5)) * float3(0.1, -0.35, -0.7);
float streaks = 0.5 + lerp(karst.fractal(place / float3(9, 9, 85), 2, 0.62).x, broad.y, 0.42);
float3 stains = karst.ramp(streaks, 0.47, 0.555) * karst.ramp(abs(facing.z), 0.95, 0.6) * float3(-2.35, -2.2, -2.0);
float3 bed_shade = exp2(bands * $beds_bands + stains * $beds_stains);

// Sums over the layers, each by its share. Shares are kept as logarithms, less the greatest so far.
float4 colour = 0; // with roughness
float4 across = 0; // the normal maps' slope to the right on each plane, and variation
float4 upward = 0; // their slope upwards, and mottle
float4 mean = 0; // the layers' mean albedo, and the share that the photo tints
float total = 0;
float greatest = -1000;

$layers
if (total <= 0)
{
	colour = float4(0.2, 0.2, 0.2, 1);
	total = 1;
}
colour /= total;
across /= total;
upward /= total;
mean /= total;
colour.rgb *= karst.patch_shade(broad * across.a, fine * upward.a);

// The photo replaces the layers' mean colour, and their detail stays.
float4 photo_box = $photo_box;
float2 photo_upness = $photo_upness;
float2 photo_size = photo_box.zw - photo_box.xy;
float2 photo_offset = place.xy - photo_box.xy;
float2 photo_scale = float2(1, -1) / photo_size;
float2 photo_uv = (photo_offset + fine.xy * $photo_fray) * photo_scale + float2(0, 1);
float4 aerial = $photo_sample;
float2 inside = smoothstep(0.0, $photo_edge, min(photo_offset, photo_size - photo_offset));
float cover = aerial.a * inside.x * inside.y * smoothstep(photo_upness.x, photo_upness.y, facing.z);
cover *= $photo_strength * mean.a * karst.ramp(Uv1.x, 0.6, 1.0);
float3 own = colour.rgb + 0.004;
float3 usual = mean.rgb + 0.004;
float3 lightness = dot(own, float3(0.2126, 0.7152, 0.0722)) / dot(usual, float3(0.2126, 0.7152, 0.0722));
colour.rgb = lerp(colour.rgb, min(aerial.rgb * $photo_brightness * lerp(lightness, own / usual, 0.35), 0.9), cover);

float3 bumped = facing + broad * across.a * karst.ramp(facing.z, 1.05, 0.6) * 1.8;
bumped += fine * upward.a * float3(0.8, 0.8, 0);
float3 upright = sqrt(max(1.0 - across.xyz * across.xyz - upward.xyz * upward.xyz, 0.04));
float3 red = across.xyz * planes;
float3 green = upward.xyz * planes;
bumped = normalize(bumped) * (1.0 - planes * (1.0 - upright));
bumped += float3(red.y + red.z, red.x + green.z, green.x + green.y);

float above_sea = place.z - $sea_level;
float wet = karst.ramp(broad.x * 2.0 + above_sea / max($wet_band, 0.0001), 1.0, 0.55) * karst.ramp(above_sea, -2, 0);
wet *= step(0.0001, $wet_band);
float3 clearness = exp(max(-above_sea, 0.0) * float3(-0.34, -0.11, -0.07));
OutNormal = normalize(karst.mirrored(bumped));
OutRoughness = lerp(colour.a, 0.35, wet);
OutSpecular = 0.15;
OutOcclusion = lerp($cave_light, 1.0, Uv1.x);
return lerp(float3(0.004, 0.035, 0.075), colour.rgb * lerp(1.0, 0.5, wet), clearness);
