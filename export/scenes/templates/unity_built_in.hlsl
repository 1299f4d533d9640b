#include "UnityCG.cginc"
#include "UnityLightingCommon.cginc"
#include "AutoLight.cginc"
#define KARST_SHADOW_COORDS
#include "unity_corner.hlsl"

Varyings vert(Attributes v)
{
    Varyings o = varyings_of(v);
    o.pos = UnityObjectToClipPos(v.vertex);
    UNITY_TRANSFER_SHADOW(o, float2(0.0, 0.0));
    return o;
}

float4 frag(Varyings i) : SV_Target
{
    Surface surface = surface_of(i);
    float3 world = i.spot.world;
    float3 to_eye = normalize(_WorldSpaceCameraPos - world);
    float3 to_lamp = normalize(UnityWorldSpaceLightDir(world) + float3(0.0, 1e-6, 0.0));
    UNITY_LIGHT_ATTENUATION(reaching, i, world);
    float clear = 1.0;
#if defined(FOG_LINEAR) || defined(FOG_EXP) || defined(FOG_EXP2)
    UNITY_CALC_FOG_FACTOR_RAW(-mul(UNITY_MATRIX_V, float4(world, 1.0)).z);
    clear = saturate(unityFogFactor);
#endif
#ifdef KARST_FURTHER_LAMP
    return float4(lamp_share(surface, to_lamp, to_eye) * _LightColor0.rgb * reaching * surface.shown * clear, 0.0);
#else
    float4 probe = UNITY_SAMPLE_TEXCUBE_LOD(unity_SpecCube0, reflect(-to_eye, surface.normal), blur_of(surface));
    float3 ambient = max(ShadeSH9(float4(surface.normal, 1.0)), 0.0);
    float3 colour = sky_light(surface, ambient, DecodeHDR(probe, unity_SpecCube0_HDR), to_eye);
    colour += sun_share(surface, to_lamp, to_eye) * _LightColor0.rgb * reaching;
    return float4(lerp(unity_FogColor.rgb * surface.alpha, colour * surface.shown, clear), surface.alpha);
#endif
}
