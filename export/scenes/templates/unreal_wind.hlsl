// How far the wind moves a vertex of Karst's plants, in centimetres.
float3 place = Position / 100.0;
float gust = sin(Seconds * 1.7 + dot(place, float3(0.35, -0.2, -0.08)) + Tint * 6.0);
float flutter = sin(Seconds * 7.0 + dot(place, float3(1.3, -1.9, 0.9)));
return float3(gust + flutter * 0.15, flutter * 0.3, 0) * Uv1.x * $wind * 100.0;
