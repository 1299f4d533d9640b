// Karst's leaves and grass.
Shader "Karst/TOKEN/Foliage"
{
    Properties
    {
        [Enum(Cards, 0, Solid Leaves, 1, Grass, 2)] _Kind ("Kind", Float) = 0
        [NoScaleOffset] _Pattern ("Leaves", 2D) = "white" {}
        _Wind ("Wind", Range(0, 3)) = 0
        _CaveLight ("Sky Light Deep in a Cave", Range(0, 1)) = 0.015
        // Those of the grass layer, whose patches the blades share.
        _VariationScale ("Variation Scale", Float) = 90
        _Variation ("Variation", Float) = 0
        _Mottle ("Mottle", Float) = 0
    }

HLSLINCLUDE
#include "unity_plant.hlsl"

float _VariationScale, _Variation, _Mottle;

void vertex_stage(inout Vertex corner, inout Interpolants spot)
{
    float3 place = swap_axes(foot_of(corner));
    float tint = corner.tint;
    float3 colour = corner.colour.rgb;
    float rise = corner.position.y;
    if (_Kind > 1.5)
    {
        float3 ground = sum_of(corner.ground) > 0.0 ? corner.ground : float3(0.1, 0.145, 0.03);
        ground *= patch_shade(broad_noise(place, _VariationScale) * _Variation, mottle_noise(place) * _Mottle);
        colour *= lerp(1.0, ground * 1.35 / float3(0.16, 0.27, 0.07), corner.uv01.x);
        colour *= tint * float3(0.24, 0.14, 0.1) + float3(0.88, 0.93, 0.95);
        colour /= max(max(max(colour.r, colour.g), colour.b) / 0.5, 1.0);
        colour *= lerp(0.5, 1.1, ramp(rise, 0.0, 0.3)); // blades shade each other's feet
        // Normals that point up light a meadow as its ground is lit.
        spot.normal = normalize(spot.normal + float3(0.0, 1.3, 0.0));
    }
    else
    {
        float warmth = fractal(place / 45.0, 2, 0.5).x * 1.3 + tint - 0.5;
        colour *= exp2(warmth * float3(0.75, 0.35, -0.05) + (frac(tint * 17.3) - 0.5) * 0.5);
        colour *= lerp(float3(0.6, 0.55, 0.4), 1.0, ramp(rise, 0.0, 1.2)); // low leaves lie in the shade of others
    }
    spot.colour = float4(colour, corner.daylight);
    spot.a = corner.uv01;
    corner.position = posed(corner);
}

Surface surface_at(Interpolants spot, float3 to_eye, float seconds)
{
    float4 leaf = _Pattern.Sample(sampler_Pattern, spot.a.xy);
    clip(_Kind < 0.5 ? leaf.a - 0.5 : 1.0);
    Surface surface = matt_surface(spot.normal);
    surface.albedo = _Kind > 1.5 ? spot.colour.rgb : spot.colour.rgb * leaf.rgb;
    surface.backlight = _Kind > 1.5 ? float3(0.25, 0.25, 0.25) : float3(0.45, 0.45, 0.2);
    surface.daylight = spot.colour.a;
    // Leaves and blades hide much of the sky from each other.
    surface.occlusion = _Kind > 1.5 ? 0.8 : 0.6;
    return surface;
}
ENDHLSL

    #include "unity_passes.shaderlab"
}
