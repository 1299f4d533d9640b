#include "unity_noise.hlsl"
#include "unity_surface.hlsl"

Texture2D _Pattern;
SamplerState sampler_Pattern;
float _Kind;
float _Wind;

float3 foot_of(Vertex corner)
{
    return mul(corner.to_world, float4(0.0, 0.0, 0.0, 1.0)).xyz;
}

// Instances give out one by one over the last part of their view distance, and each shrinks as it goes.
float3 posed(Vertex corner)
{
    float away = distance(foot_of(corner), corner.eye);
    float size = saturate(((1.0 - away / corner.view_distance) / 0.3 - frac(corner.tint * 31.7) * 0.8) * 5.0);
    float gust = sin(corner.seconds * 1.7 + dot(corner.position, float3(0.35, -0.08, 0.2)) + corner.tint * 6.0);
    float flutter = sin(corner.seconds * 7.0 + dot(corner.position, float3(1.3, 0.9, 1.9)));
    return (corner.position + float3(gust + flutter * 0.15, 0.0, flutter * -0.3) * corner.uv01.z * _Wind) * size;
}
