// Both pipelines have these macros under the same names.
struct Attributes
{
    float4 vertex : POSITION;
    float3 normal : NORMAL;
    float4 tangent : TANGENT;
    float4 colour : COLOR;
    float2 uv0 : TEXCOORD0;
    float2 uv1 : TEXCOORD1;
    float2 uv2 : TEXCOORD2;
    float2 uv3 : TEXCOORD3;
    float2 uv4 : TEXCOORD4;
    float2 uv5 : TEXCOORD5;
    float2 uv6 : TEXCOORD6;
    float2 uv7 : TEXCOORD7;
    UNITY_VERTEX_INPUT_INSTANCE_ID
};

struct Varyings
{
    float4 pos : SV_POSITION;
    Interpolants spot;
#ifdef KARST_SHADOW_COORDS
    UNITY_SHADOW_COORDS(7)
#endif
    UNITY_VERTEX_INPUT_INSTANCE_ID
    UNITY_VERTEX_OUTPUT_STEREO
};

UNITY_INSTANCING_BUFFER_START(KarstInstances)
    UNITY_DEFINE_INSTANCED_PROP(float4, _Look)
    UNITY_DEFINE_INSTANCED_PROP(float4, _Sight)
UNITY_INSTANCING_BUFFER_END(KarstInstances)

// All but the place on the screen. The vertex is left where the shader has moved it.
Varyings varyings_of(inout Attributes v)
{
    Varyings o = (Varyings)0;
    UNITY_SETUP_INSTANCE_ID(v);
    UNITY_TRANSFER_INSTANCE_ID(v, o);
    UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(o);
    float4 look = UNITY_ACCESS_INSTANCED_PROP(KarstInstances, _Look);
    float4 sight = UNITY_ACCESS_INSTANCED_PROP(KarstInstances, _Sight);
    bool is_from_table = sight.y > 0.0; // and not a model that you placed yourself
    Vertex corner;
    corner.position = v.vertex.xyz;
    corner.normal = v.normal;
    corner.tangent = v.tangent;
    corner.colour = v.colour;
    corner.uv01 = float4(v.uv0, v.uv1);
    corner.uv23 = float4(v.uv2, v.uv3);
    corner.uv45 = float4(v.uv4, v.uv5);
    corner.uv67 = float4(v.uv6, v.uv7);
    corner.to_world = UNITY_MATRIX_M;
    corner.ground = look.rgb;
    corner.tint = is_from_table ? look.a : 0.5;
    corner.daylight = is_from_table ? sight.x : 1.0;
    corner.view_distance = is_from_table ? sight.y : 1e9;
    corner.eye = _WorldSpaceCameraPos;
    corner.seconds = _Time.y;
    o.spot.normal = normalize(mul((float3x3)corner.to_world, v.normal));
    vertex_stage(corner, o.spot);
    v.vertex = float4(corner.position, 1.0);
    o.spot.world = mul(corner.to_world, v.vertex).xyz;
    return o;
}

// A pass that wants only the depth calls this too, for what it cuts out. The compiler drops the rest.
Surface surface_of(Varyings i)
{
    UNITY_SETUP_INSTANCE_ID(i);
    UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(i);
    return surface_at(i.spot, _WorldSpaceCameraPos - i.spot.world, _Time.y);
}
