#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"
#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Lighting.hlsl"
#include "unity_corner.hlsl"

Varyings vert(Attributes v)
{
    Varyings o = varyings_of(v);
    o.pos = TransformWorldToHClip(o.spot.world);
    return o;
}
