// Karst's leaves and grass. The surface is 0 for cards, 1 for solid leaves and 2 for grass.
float4 leaf = Texture2DSample(Pattern, PatternSampler, Uv0);
float is_grass = step(1.5, $surface);
float3 albedo = Tinted * lerp(leaf.rgb, float3(1, 1, 1), is_grass);
// Normals that point up light a meadow as its ground is lit.
OutNormal = normalize(normalize(Facing) + float3(0, 0, 1.3) * is_grass);
OutMask = $surface < 0.5 ? leaf.a : 1.0;
OutSubsurface = albedo * lerp(float3(0.9, 0.9, 0.4), float3(0.5, 0.5, 0.5), is_grass);
OutRoughness = 1;
OutSpecular = 0;
OutOcclusion = lerp($cave_light, 1.0, Daylight);
return albedo;
