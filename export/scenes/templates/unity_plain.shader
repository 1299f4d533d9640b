// Karst's ground where its look is baked, into the vertices' colours or into maps.
Shader "Karst/TOKEN/Plain"
{
    Properties
    {
        [ToggleUI] _HasMaps ("Use Maps", Float) = 0
        [NoScaleOffset] _Albedo ("Albedo", 2D) = "white" {}
        [NoScaleOffset] _Normals ("Normals, Imported as Default", 2D) = "gray" {}
        [NoScaleOffset] _Orm ("Occlusion and Roughness", 2D) = "white" {}
    }

HLSLINCLUDE
#include "unity_surface.hlsl"

float _HasMaps;
Texture2D _Albedo;
Texture2D _Normals;
Texture2D _Orm;
SamplerState sampler_Albedo;
SamplerState sampler_Normals;
SamplerState sampler_Orm;

void vertex_stage(inout Vertex corner, inout Interpolants spot)
{
    // Unity hands on the file's sRGB as it is.
    float3 srgb = saturate(corner.colour.rgb);
    spot.colour.rgb = lerp(srgb / 12.92, pow((srgb + 0.055) / 1.055, 2.4), step(0.04045, srgb));
    spot.a = corner.uv01;
    spot.b = float4(mul((float3x3)corner.to_world, corner.tangent.xyz), corner.tangent.w);
}

Surface surface_at(Interpolants spot, float3 to_eye, float seconds)
{
    Surface surface = matt_surface(spot.normal);
    surface.albedo = spot.colour.rgb;
    surface.roughness = 0.9;
    surface.specular = 0.15;
    if (_HasMaps > 0.5)
    {
        float3 bump = _Normals.Sample(sampler_Normals, spot.a.xy).rgb * 2.0 - 1.0;
        float3 orm = _Orm.Sample(sampler_Orm, spot.a.xy).rgb;
        float3 tangent = normalize(spot.b.xyz);
        float3 bitangent = cross(surface.normal, tangent) * spot.b.w;
        surface.normal = normalize(tangent * bump.x + bitangent * bump.y + surface.normal * bump.z);
        surface.albedo = _Albedo.Sample(sampler_Albedo, spot.a.xy).rgb;
        surface.occlusion = orm.r;
        surface.roughness = orm.g;
    }
    return surface;
}
ENDHLSL

    #include "unity_passes.shaderlab"
}
