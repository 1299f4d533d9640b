// One layer's share of the ground.
[branch] if ($weight > 0.006)
{
	float3 albedo = 0;
	float2 matt = 0; // occlusion and roughness
	float height = 0;
	float3 u = 0;
	float3 v = 0;
	[unroll] for (int plane = 0; plane < 3; plane++)
	{
		float3 axis = float3(plane == 0 ? 1 : 0, plane == 1 ? 1 : 0, plane == 2 ? 1 : 0);
		float part = dot(planes, axis);
		[branch] if (part > 0)
		{
			float2 uv = (karst.on_plane(place, plane) + drift * $variation) / $scale;
			float2 dx = karst.on_plane(along_x, plane) / $scale;
			float2 dy = karst.on_plane(along_y, plane) / $scale;
			float3 seen = $albedo.rgb;
			float2 slope = $normal.rg;
			matt += $orm.rg * part;
			height += $height.r * part;
			if ($two_scales > 0)
			{
				uv /= 9.3;
				dx /= 9.3;
				dy /= 9.3;
				seen = lerp(seen, $albedo.rgb, 0.6);
				slope = lerp(slope, $normal.rg, 0.6);
			}
			albedo += seen * part;
			// The maps' green points down.
			u += axis * (slope.x * 2.0 - 1.0) * $normal_strength;
			v += axis * (1.0 - slope.y * 2.0) * $normal_strength;
		}
	}
	albedo *= $tint * lerp(1.0, matt.x, $occlusion_strength) * lerp(float3(1, 1, 1), bed_shade, $is_bedded);
	height = (height - 0.5) * $height_strength + dot((fine * $mottle + broad).xy, $fray);
	float rank = (log($weight) + height * $height_blend * 4.0) * $blend_sharpness;
	float kept = exp(min(greatest - rank, 0.0));
	float share = exp(min(rank - greatest, 0.0));
	greatest = max(greatest, rank);
	colour = colour * kept + float4(albedo, saturate(matt.y * $roughness)) * share;
	across = across * kept + float4(u, $variation) * share;
	upward = upward * kept + float4(v, $mottle) * share;
	mean = mean * kept + $mean * share;
	total = total * kept + share;
}
