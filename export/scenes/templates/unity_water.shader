// Karst's water. Its ripples move with the flow, and it is clearer where it is shallow.
Shader "Karst/TOKEN/Water"
{
    Properties
    {
        // The ground's own shader darkens with the depth of the sea.
        [ToggleUI] _IsSea ("Sea", Float) = 0
        _CaveLight ("Sky Light Deep in a Cave", Range(0, 1)) = 0.015
    }

HLSLINCLUDE
#include "unity_noise.hlsl"
#include "unity_surface.hlsl"

float _IsSea;

void vertex_stage(inout Vertex corner, inout Interpolants spot)
{
    spot.a = corner.uv01; // the place of the ripples, depth and opacity
    spot.b.xyz = float3(corner.uv23.xy, corner.uv45.x); // foam, the speed of the ripples, and daylight
}

Surface surface_at(Interpolants spot, float3 to_eye, float seconds)
{
    float depth = max(spot.a.z, 0.0);
    float steepness = spot.b.x;
    float speed = spot.b.y;
    float3 place = float3(spot.a.x - speed * seconds, spot.a.y, seconds * 0.25);
    float3 ripples;
    float murk = 0.12;
    float foam = 0.0;
    Surface surface = matt_surface(spot.normal);
    surface.albedo = float3(0.004, 0.035, 0.06) * murk;
    if (_IsSea > 0.5)
    {
        ripples = fractal(place * float3(0.25, 0.4, 1.0) + seconds * float3(0.1, 0.2, 0.0), 4, 0.6) * 0.3;
    }
    else
    {
        ripples = fractal(place * float3(0.9, 1.3, 1.0), 4, 0.6) * (steepness * 0.7 + speed * 0.2 + 0.13);
        // Light passes down and up again, so less of the bed shows than the murk alone would leave.
        murk = 1.0 - exp(-1.05 * depth);
        float cover = max(steepness * 0.85, ramp(depth, 0.4, 0.05) * (speed * 0.1 + 0.24));
        float bubbles = fractal(place * float3(1.1, 1.5, 2.0), 5, 0.72).x + 0.5;
        foam = ramp(cover * 0.48 + 0.27 - bubbles, 0.0, 0.14) * ramp(cover, 0.0, 0.15);
        surface.shown = spot.a.w * ramp(depth, 0.0, 0.12);
        float3 body = lerp(float3(0.035, 0.1, 0.085), float3(0.006, 0.04, 0.06), ramp(depth, 0.5, 6.0));
        surface.albedo = lerp(body * (1.0 - exp(-0.45 * depth)), float3(0.58, 0.62, 0.63), foam);
    }
    surface.normal = normalize(float3(ripples.x, 1.0, ripples.y));
    float mirrored = min(0.02 + pow(saturate(1.0 - abs(dot(surface.normal, normalize(to_eye)))), 5.0), 0.5);
    surface.roughness = lerp(0.09, 1.0, foam);
    surface.specular = 0.35;
    // No reflection here knows of the banks, so the sky's is dimmed.
    surface.occlusion = lerp(0.6, 1.0, foam);
    surface.daylight = spot.b.z;
    surface.alpha = surface.shown * lerp(lerp(murk, 1.0, mirrored), 1.0, foam);
    return surface;
}
ENDHLSL

    #include "unity_passes.shaderlab"
}
