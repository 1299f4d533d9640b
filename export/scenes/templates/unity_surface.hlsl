// What a shader says of its surface, and how that is lit. None of this needs a pipeline's library.
float _CaveLight;

// A vertex, with what is known of its instance and of the frame.
struct Vertex
{
    float3 position;
    float3 normal;
    float4 tangent;
    float4 colour;
    float4 uv01, uv23, uv45, uv67;
    float4x4 to_world;
    float3 ground;
    float tint;
    float daylight;
    float view_distance;
    float3 eye;
    float seconds;
};

// What a vertex hands to its pixels. Each shader has its own use for the last five.
struct Interpolants
{
    float3 world : TEXCOORD0;
    float3 normal : TEXCOORD1;
    float4 colour : TEXCOORD2;
    float4 a : TEXCOORD3;
    float4 b : TEXCOORD4;
    float4 c : TEXCOORD5;
    float4 d : TEXCOORD6;
};

struct Surface
{
    float3 albedo;
    float3 normal;
    float roughness;
    float specular;
    float3 backlight;
    float daylight;
    float occlusion;
    float shown; // multiplies all its light
    float alpha; // hides what is behind it
};

Surface matt_surface(float3 normal)
{
    Surface surface = (Surface)0;
    surface.normal = normalize(normal);
    surface.roughness = surface.daylight = surface.occlusion = surface.shown = surface.alpha = 1.0;
    return surface;
}

float mirrored_share(Surface surface, float cosine, float smoothness)
{
    float head_on = 0.16 * surface.specular * surface.specular;
    return lerp(head_on, saturate(50.0 * head_on), pow(1.0 - saturate(cosine), 5.0) * smoothness);
}

// Of a lamp's light, by Lambert and GGX. Unity's lamps have pi in them already.
float3 lamp_share(Surface surface, float3 to_lamp, float3 to_eye)
{
    float3 between = (to_lamp + to_eye) / max(length(to_lamp + to_eye), 0.0001);
    float lambert = saturate(dot(surface.normal, to_lamp));
    float seen = abs(dot(surface.normal, to_eye));
    float aligned = saturate(dot(surface.normal, between));
    float spread = max(surface.roughness * surface.roughness, 0.005);
    float peak = spread / (1.0 + aligned * aligned * (spread * spread - 1.0));
    float unhidden = 0.5 / max(lerp(2.0 * lambert * seen, lambert + seen, spread), 0.0001);
    float glint = peak * peak * unhidden * mirrored_share(surface, dot(to_lamp, between), 1.0);
    return surface.albedo * (lambert + (1.0 - lambert) * surface.backlight) + min(glint * lambert, 50.0);
}

// Shadows end not far from the camera, so the sun is also kept out of caves by their daylight.
float3 sun_share(Surface surface, float3 to_sun, float3 to_eye)
{
    return lamp_share(surface, to_sun, to_eye) * saturate(surface.daylight * 8.0);
}

// The mipmap of a reflection probe that is as blurred as the surface.
float blur_of(Surface surface)
{
    return surface.roughness * (1.7 - 0.7 * surface.roughness) * 6.0;
}

float3 sky_light(Surface surface, float3 ambient, float3 reflection, float3 to_eye)
{
    float mirrored = mirrored_share(surface, abs(dot(surface.normal, to_eye)), 1.0 - surface.roughness);
    float open = lerp(_CaveLight, surface.occlusion, surface.daylight);
    return (surface.albedo * ambient + reflection * mirrored) * open;
}
