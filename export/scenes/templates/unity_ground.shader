// Karst's ground: every layer of the palette, mapped from three sides and blended by height.
Shader "Karst/TOKEN/Ground"
{
    Properties
    {
        // If you move the level, put its position here, so that the shore, the beds of rock and the photo go with it.
        _LevelPosition ("Level Position", Vector) = (0, 0, 0, 0)
        _CaveLight ("Sky Light Deep in a Cave", Range(0, 1)) = 0.015
        [NoScaleOffset] _ColourMaps ("Albedo and Height", 2DArray) = "" {}
        [NoScaleOffset] _SurfaceMaps ("Normal, Occlusion and Roughness", 2DArray) = "" {}
        _BlendSharpness ("Blend Sharpness", Float) = 3
        _HeightBlend ("Height Blend", Float) = 0.5
        _TriplanarSharpness ("Triplanar Sharpness", Float) = 8
        _VariationScale ("Variation Scale", Float) = 90
        _SeaLevel ("Sea Level", Float) = -1000000000
        _WetBand ("Wet Band", Float) = 0
        _Surf ("Surf", Float) = 0
        _BedsBands ("Bands of Beds", Float) = 0
        _BedsStains ("Stains of Beds", Float) = 0
        [NoScaleOffset] _Photo ("Aerial Photo", 2D) = "black" {}
        _PhotoStrength ("Photo Strength", Range(0, 1)) = 0
        _PhotoBrightness ("Photo Brightness", Float) = 1
        _PhotoBox ("Photo's West, South, East and North", Vector) = (0, 0, 1, 1)
        [HideInInspector] _PhotoEdge ("Photo Edge", Float) = 1
        [HideInInspector] _PhotoFray ("Photo Fray", Float) = 0
        [HideInInspector] _PhotoUpness ("Photo Upness", Vector) = (0.6, 0.8, 0, 0)
        [HideInInspector] _Layers ("Layers", 2D) = "black" {}
        [HideInInspector] _LayerCount ("Layer Count", Float) = 0
        [HideInInspector] _BedsDip ("Dip", Vector) = (0, 0, 1, 0)
        [HideInInspector] _BedsFoldX ("Fold X", Vector) = (0, 0, 0, 0)
        [HideInInspector] _BedsFoldY ("Fold Y", Vector) = (0, 0, 0, 0)
        [HideInInspector] _BedsFoldStart ("Fold Start", Vector) = (0, 0, 0, 0)
        [HideInInspector] _BedsFoldHeight ("Fold Height", Vector) = (0, 0, 0, 0)
        [HideInInspector] _BedsFormationStart ("Formation Start", Vector) = (0, 0, 0, 0)
        [HideInInspector] _BedsBedStart ("Bed Start", Vector) = (0, 0, 0, 0)
        [HideInInspector] _BedsRate ("Rate", Float) = 0
    }

HLSLINCLUDE
#include "unity_noise.hlsl"
#include "unity_surface.hlsl"

Texture2DArray _ColourMaps;
Texture2DArray _SurfaceMaps;
SamplerState sampler_ColourMaps;
SamplerState sampler_SurfaceMaps;
// A column for each layer, with these rows:
// 0: repeats a metre, roughness, normal strength, occlusion strength
// 1: tint, height strength
// 2: variation, mottle, and the direction in which its border frays
// 3: vertex channel, slice, facets, and 1 for two scales plus 2 for beds
// 4: mean albedo, and 1 if the photo tints it
Texture2D<float4> _Layers;
float _LayerCount;
float3 _LevelPosition;
float _BlendSharpness, _HeightBlend, _TriplanarSharpness, _VariationScale, _SeaLevel, _WetBand, _Surf;
float3 _BedsDip, _BedsFoldX, _BedsFoldY, _BedsFoldStart, _BedsFoldHeight, _BedsFormationStart, _BedsBedStart;
float _BedsRate, _BedsBands, _BedsStains;
Texture2D _Photo;
SamplerState sampler_Photo;
float4 _PhotoBox, _PhotoUpness;
float _PhotoStrength, _PhotoBrightness, _PhotoEdge, _PhotoFray;

void vertex_stage(inout Vertex corner, inout Interpolants spot)
{
    spot.colour = corner.colour;
    spot.a = corner.uv01;
    spot.b = corner.uv23;
    spot.c = corner.uv45;
    spot.d = corner.uv67;
}

float3 waves(float3 turns)
{
    return smoothstep(0.0, 1.0, abs(frac(turns) * 2.0 - 1.0)) * 2.0 - 1.0;
}

// The bands of the beds line up with the ledges of the mesh. Stains run down the cliffs.
float3 bed_shade(float3 p, float3 normal)
{
    float3 folds = waves(p.x * _BedsFoldX + p.y * _BedsFoldY + _BedsFoldStart);
    float turns = (dot(p, _BedsDip) + dot(folds, _BedsFoldHeight)) * _BedsRate;
    float formation = dot(waves(turns * float3(9.0, 23.0, 4.0) + _BedsFormationStart), float3(0.5, 0.42, 0.2));
    float bed = dot(waves(turns * float3(79.0, 128.0, 203.0) + _BedsBedStart), float3(0.7, 0.62, 0.5));
    float3 bands = (0.6 - ramp(formation * 0.5 + bed, -0.5, 0.5)) * float3(-0.3, -0.62, -0.9);
    bands += (0.5 - saturate(formation * 1.7 + 0.5)) * float3(0.1, -0.35, -0.7);
    float seams = noise_2d(float2(turns * 260.0, 0.0)).x + noise_2d(float2(turns * 900.0, 1.0)).x;
    bands += seams * 0.25 * float3(0.9, 1.1, 1.3);
    float streaks = 0.5 + lerp(fractal(p / float3(9.0, 9.0, 85.0), 5, 0.62).x, fractal(p / 55.0, 2, 0.5).x, 0.42);
    float3 stains = ramp(streaks, 0.47, 0.555) * float3(-2.35, -2.2, -2.0);
    stains += ramp(streaks, 0.46, 0.39) * float3(0.3, -0.12, -0.8);
    return exp2(bands * _BedsBands + stains * _BedsStains * ramp(abs(normal.z), 0.95, 0.6));
}

// Far rock breaks into blocks. This gives a face's tilt to the side and upwards, and its doublings of light.
float3 facet_at(float3 p, float away)
{
    float3 total = 0.0;
    float3 shift = 0.0;
    float width = 58.0;
    for (int size = 0; size < 4; size++)
    {
        p = mul(float3x3(0.8, 0.55, 0.12, -0.55, 0.8, -0.12, 0.1, -0.1, 1.0), p);
        float3 among = p * float3(1.0, 1.0, 0.3 + 0.2 * size) / width + shift;
        shift = hash3(floor(among));
        float3 opening = max(frac(shift * 17.0) * 2.0 - 1.0, 0.001) * 0.2;
        float cleft = ramp(sum_of(max(1.0 - frac(among) / opening, 0.0)), 0.0, 0.5);
        float3 face = (shift - 0.5) * float3(1.0, 1.0, 0.6) - float3(0.0, 0.0, 2.2 * cleft);
        total += face * smoothstep(6.0 * width, 24.0 * width, away) * 0.7;
        width *= 0.365;
    }
    return total;
}

float2 on_plane(float3 v, int plane)
{
    return plane == 0 ? v.yz : plane == 1 ? v.xz : v.xy;
}

float foam_at(float depth, float3 broad, float3 fine)
{
    float outward = depth / max(_Surf, 0.0001);
    float lace = cos(broad.x * 14.0 + outward * 17.0) * 0.3 + fine.x * 2.5 + broad.y * 1.5;
    return min(_Surf, depth) > 0.0 ? ramp(lace - outward * 0.6, -0.2, 0.15) * ramp(outward, 1.0, 0.7) : 0.0;
}

// The photo replaces the layers' mean colour, and their detail stays.
float3 under_photo(float3 colour, float4 mean, float2 at, float2 fine, float4 steps, float upness, float daylight)
{
    float2 size = _PhotoBox.zw - _PhotoBox.xy;
    float2 offset = at - _PhotoBox.xy;
    float2 uv = (offset + fine * _PhotoFray) / size;
    float4 seen = _Photo.SampleGrad(sampler_Photo, uv, steps.xy / size, steps.zw / size);
    float2 inside = smoothstep(0.0, _PhotoEdge, min(offset, size - offset));
    float cover = seen.a * inside.x * inside.y * smoothstep(_PhotoUpness.x, _PhotoUpness.y, upness);
    cover *= _PhotoStrength * mean.a * ramp(daylight, 0.6, 1.0);
    float3 luminance = float3(0.2126, 0.7152, 0.0722);
    float3 own = colour + 0.004;
    float3 usual = mean.rgb + 0.004;
    float3 lightness = dot(own, luminance) / dot(usual, luminance);
    return lerp(colour, min(seen.rgb * _PhotoBrightness * lerp(lightness, own / usual, 0.35), 0.9), cover);
}

Surface surface_at(Interpolants spot, float3 to_eye, float seconds)
{
    float weights[18] =
    {
        spot.colour.r, spot.colour.g, spot.colour.b, spot.colour.a, spot.a.z, spot.a.w,
        spot.b.x, spot.b.y, spot.b.z, spot.b.w,
        spot.c.x, spot.c.y, spot.c.z, spot.c.w,
        spot.d.x, spot.d.y, spot.d.z, spot.d.w
    };
    float3 place = swap_axes(spot.world - _LevelPosition);
    float3 normal = swap_axes(normalize(spot.normal));
    float3 planes = pow(abs(normal) + 0.0001, _TriplanarSharpness);
    planes = max(planes / sum_of(planes) - 0.01, 0.0);
    planes /= sum_of(planes);
    float3 along_x = ddx(place);
    float3 along_y = ddy(place);
    float3 broad = broad_noise(place, _VariationScale);
    float3 fine = mottle_noise(place);
    float3 drift = noise_3d(place * 2.8 / _VariationScale) * _VariationScale * 0.16;

    // Sums over the layers, each by its share. Shares are kept as logarithms, less the greatest so far.
    float4 colour = 0.0; // with roughness
    float4 across = 0.0; // the normal maps' red on each plane, and variation
    float4 upward = 0.0; // their green, and mottle
    float4 mean = 0.0;
    float total = 0.0;
    float greatest = -1000.0;
    [loop] for (int layer = 0; layer < (int)_LayerCount; layer++)
    {
        float4 places = _Layers.Load(int3(layer, 3, 0));
        float weight = weights[(int)places.x];
        if (weight < 0.006) continue;
        float4 maps = _Layers.Load(int3(layer, 0, 0));
        float4 tint = _Layers.Load(int3(layer, 1, 0));
        float4 patches = _Layers.Load(int3(layer, 2, 0));
        float4 albedo = 0.0;
        float2 matt = 0.0;
        float3 u = 0.0;
        float3 v = 0.0;
        [unroll] for (int plane = 0; plane < 3; plane++)
        {
            // DirectX's compiler cannot write to a vector's component by a variable.
            float3 axis = float3(plane == 0, plane == 1, plane == 2);
            float part = dot(planes, axis);
            [branch] if (part > 0.0)
            {
                float3 uv = float3((on_plane(place, plane) + drift.xy * patches.x) * maps.x, places.y);
                float2 dx = on_plane(along_x, plane) * maps.x;
                float2 dy = on_plane(along_y, plane) * maps.x;
                float4 first = _ColourMaps.SampleGrad(sampler_ColourMaps, uv, dx, dy);
                float4 second = _SurfaceMaps.SampleGrad(sampler_SurfaceMaps, uv, dx, dy);
                [branch] if (fmod(places.w, 2.0) > 0.5)
                {
                    uv.xy /= 9.3;
                    dx /= 9.3;
                    dy /= 9.3;
                    first.rgb = lerp(first.rgb, _ColourMaps.SampleGrad(sampler_ColourMaps, uv, dx, dy).rgb, 0.6);
                    second.rgb = lerp(second.rgb, _SurfaceMaps.SampleGrad(sampler_SurfaceMaps, uv, dx, dy).rgb, 0.6);
                }
                albedo += first * part;
                matt += second.ba * part;
                u += axis * (second.r - 0.502) * 2.0 * maps.z;
                v += axis * (second.g - 0.502) * 2.0 * maps.z;
            }
        }
        albedo.rgb *= tint.rgb * lerp(1.0, matt.x, maps.w);
        float height = (albedo.a - 0.5) * tint.a + dot((fine * patches.y + broad).xy, patches.zw);
        [branch] if (places.w > 1.5)
        {
            albedo.rgb *= bed_shade(place, normal);
        }
        [branch] if (places.z > 0.0)
        {
            float3 facet = facet_at(place + broad * 38.0 + fine * 7.0, length(to_eye)) * places.z;
            albedo.rgb *= exp2(facet.z);
            u += facet.x * 0.65;
            v += facet.y * 0.65;
            height -= facet.y * 1.8;
        }
        float rank = (log(weight) + height * _HeightBlend * 4.0) * _BlendSharpness;
        float kept = exp(min(greatest - rank, 0.0));
        float share = exp(min(rank - greatest, 0.0));
        greatest = max(greatest, rank);
        colour = colour * kept + float4(albedo.rgb, min(matt.y * maps.y, 1.0)) * share;
        across = across * kept + float4(u, patches.x) * share;
        upward = upward * kept + float4(v, patches.y) * share;
        mean = mean * kept + _Layers.Load(int3(layer, 4, 0)) * share;
        total = total * kept + share;
    }
    colour = total > 0.0 ? colour / max(total, 0.001) : float4(0.2, 0.2, 0.2, 1.0);
    across /= max(total, 0.001);
    upward /= max(total, 0.001);
    colour.rgb *= patch_shade(broad * across.a, fine * upward.a);
    [branch] if (_PhotoStrength > 0.0)
    {
        float4 steps = float4(along_x.xy, along_y.xy);
        colour.rgb = under_photo(colour.rgb, mean / max(total, 0.001), place.xy, fine.xy, steps, normal.z, weights[4]);
    }

    float3 bumped = normal + broad * across.a * ramp(normal.z, 1.05, 0.6) * 1.8;
    bumped += fine * upward.a * float3(0.8, 0.8, 0.0);
    float3 upright = sqrt(max(1.0 - across.xyz * across.xyz - upward.xyz * upward.xyz, 0.04));
    float3 red = across.xyz * planes;
    float3 green = upward.xyz * planes;
    bumped = normalize(bumped) * (1.0 - planes * (1.0 - upright));
    bumped += float3(red.y + red.z, red.x + green.z, green.x + green.y);

    float above_sea = place.z - _SeaLevel;
    float shore = ramp(broad.x * 2.0 + above_sea / max(_WetBand, 0.0001), 1.0, 0.55) * ramp(above_sea, -2.0, 0.0);
    float wet = _WetBand > 0.0 ? shore : 0.0;
    float depth = max(-above_sea, 0.0);
    float3 clear = exp(depth * float3(-0.34, -0.11, -0.07));
    float3 seen = lerp(float3(0.004, 0.035, 0.075), colour.rgb * lerp(1.0, 0.5, wet), clear);
    Surface surface = matt_surface(swap_axes(bumped));
    surface.albedo = lerp(seen, float3(0.58, 0.62, 0.63), foam_at(depth, broad, fine));
    surface.roughness = lerp(colour.a, 0.35, wet);
    surface.specular = 0.15;
    surface.daylight = weights[4];
    return surface;
}
ENDHLSL

    #include "unity_passes.shaderlab"
}
