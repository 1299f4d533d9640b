// Karst's bark, rocks and dripstones.
Shader "Karst/TOKEN/Solid"
{
    Properties
    {
        [Enum(Bark, 0, Rock, 1, Calcite, 2)] _Kind ("Kind", Float) = 0
        [NoScaleOffset] _Pattern ("Bark or Rock", 2D) = "white" {}
        _RockScale ("Rock Scale", Float) = 1
        _Wind ("Wind", Range(0, 3)) = 0
        _CaveLight ("Sky Light Deep in a Cave", Range(0, 1)) = 0.015
    }

HLSLINCLUDE
#include "unity_plant.hlsl"

float _RockScale;

void vertex_stage(inout Vertex corner, inout Interpolants spot)
{
    spot.colour = float4(corner.colour.rgb, corner.daylight);
    spot.a = corner.uv01;
    spot.b = float4(corner.ground, corner.tint);
    spot.c.xyz = corner.position + corner.tint * 20.0;
    spot.d.xyz = corner.normal;
    corner.position = posed(corner);
}

float3 pattern_at(float2 uv)
{
    return _Pattern.Sample(sampler_Pattern, uv).rgb;
}

Surface surface_at(Interpolants spot, float3 to_eye, float seconds)
{
    float2 uv = spot.a.xy;
    float3 ground = spot.b.rgb;
    float tint = spot.b.a;
    float3 place = spot.c.xyz;
    float3 bark = pattern_at(uv);
    float3 planes = pow(abs(spot.d.xyz) + 0.0001, 6.0);
    float3 uvw = place / _RockScale;
    float3 rock = pattern_at(uvw.zy) * planes.x + pattern_at(uvw.xz) * planes.y + pattern_at(uvw.xy) * planes.z;
    rock *= 2.0 / sum_of(planes);
    float3 bumps = 0.0;
    Surface surface = matt_surface(spot.normal);
    surface.roughness = 0.95;
    surface.specular = 0.15;
    if (_Kind < 0.5)
    {
        surface.albedo = spot.colour.rgb * bark * (tint * 0.4 + 0.8);
    }
    else if (_Kind < 1.5)
    {
        bumps = fractal(place * 14.0, 3, 0.8) * 0.7;
        float grain = bumps.x + 0.5;
        // A rock's U is 1 where soil stains it, and 2 on the mound at its foot.
        float is_mound = step(1.98, uv.x);
        float stain = ramp(max(uv.x, 0.0) * (grain * 9.0 - 3.5), 0.2, 0.8) * 0.7;
        float soil = sum_of(ground) > 0.0 ? max(stain, is_mound) : 0.0;
        float3 bare = spot.colour.rgb * rock * (tint * 0.3 + 0.85) * (grain * 1.6 + 0.2);
        surface.albedo = lerp(bare, ground * (grain * 1.2 + 0.45) * lerp(0.65, 1.0, is_mound), soil);
    }
    else
    {
        float3 runs = fractal(place * float3(15.0, 1.05, 15.0), 3, 0.65);
        float3 crust = fractal(place * float3(16.0, 25.0, 16.0), 2, 0.65);
        float stain = ramp(tint * 0.14 + runs.x + 0.5, 0.56, 0.76);
        bumps = runs + crust * 0.5;
        surface.albedo = spot.colour.rgb * lerp(1.0, float3(0.7, 0.53, 0.38), stain);
        surface.albedo *= frac(tint * 17.3) * 0.3 + crust.x * 0.6 + 0.85;
        surface.roughness = lerp(0.42, 0.22, stain);
        surface.specular = 0.5;
    }
    surface.normal = normalize(surface.normal + bumps * 1.5);
    surface.daylight = spot.colour.a;
    return surface;
}
ENDHLSL

    #include "unity_passes.shaderlab"
}
